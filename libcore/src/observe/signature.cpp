#include "observe/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/text.hpp"
#include "observe/call_kind.hpp"
#include "reduce/kernels.hpp"

namespace colltool::observe {
namespace {

using team::CallError;
using Failure = CallError::Kind;

// An irregular collective's signature goes on with the bytes sent to each rank, then those received. A
// neighborhood collective's goes on with the number of targets, then a peer and bytes for each edge.
enum SignatureField : size_t {
  kind_field,
  validity_field,
  root_field,
  operation_field,
  size_field,
  element_field,
  field_count
};

std::string name_of_operation(int64_t index) {
  return index < reduce::operation_count    ? reduce::operation_names.at(index)
         : index == reduce::operation_count ? "a user's operation that does not commute"
                                            : "a user's operation that commutes";
}

CallKind kind_in(int64_t field) { return {static_cast<int>(field)}; }

void append_pairwise_sizes(const colltool_call& call, int rank, int ranks, Signature& signature) {
  const auto append = [&](const colltool_block* blocks, bool is_only_for_root) {
    for (int peer = 0; peer < ranks; ++peer) {
      signature.push_back(static_cast<int64_t>(blocks != nullptr                       ? blocks[peer].bytes
                                               : is_only_for_root && peer != call.root ? 0
                                                                                       : call.bytes));
    }
  };
  append(call.send_blocks, has_root(call.collective));
  append(call.recv_blocks, has_root(call.collective));
  if (!has_root(call.collective) || rank == call.root) return;
  signature[field_count + call.root + (call.collective == COLLTOOL_GATHERV ? ranks : 0)] =
      0;  // The root is silent that way.
}

void append_edges(const colltool_call& call, Signature& signature) {
  if (call.neighbors == nullptr) return;
  const colltool_neighbors& neighbors = *call.neighbors;
  signature.push_back(neighbors.target_count);
  for (int at = 0; at < neighbors.target_count; ++at)
    signature.insert(signature.end(),
                     {neighbors.targets[at], static_cast<int64_t>(call.send_blocks[at].bytes)});
  for (int at = 0; at < neighbors.source_count; ++at)
    signature.insert(signature.end(),
                     {neighbors.sources[at], static_cast<int64_t>(call.recv_blocks[at].bytes)});
}

std::optional<CallError> compare_edges(const std::vector<Signature>& by_rank) {
  // By source and target: the bytes of each block sent, and of each one expected.
  std::map<std::pair<int64_t, int64_t>, std::array<std::vector<int64_t>, 2>> pairs;
  for (int64_t rank = 0; rank < std::ssize(by_rank); ++rank) {
    const Signature& signature = by_rank[rank];
    for (size_t at = field_count + 1; at < signature.size(); at += 2) {
      const bool is_sent = static_cast<int64_t>(at - field_count) / 2 < signature[field_count];
      (is_sent ? pairs[{rank, signature[at]}][0] : pairs[{signature[at], rank}][1])
          .push_back(signature[at + 1]);
    }
  }
  for (const auto& [pair, blocks] : pairs) {
    if (blocks[0] == blocks[1]) continue;
    return CallError(
        Failure::count,
        fmt::format("rank {} sends blocks of [{}] bytes to rank {}, which expects [{}]", pair.first,
                    fmt::join(blocks[0], ", "), pair.second, fmt::join(blocks[1], ", ")));
  }
  return std::nullopt;
}

template <typename Describe>
std::optional<CallError> compare_field(const std::vector<Signature>& by_rank, SignatureField field,
                                       CallError::Kind kind, Describe describe) {
  constexpr size_t most_named_values = 8;
  std::map<int64_t, std::vector<int>> ranks_by_value;
  for (size_t rank = 0; rank < by_rank.size(); ++rank)
    ranks_by_value[by_rank[rank][field]].push_back(static_cast<int>(rank));
  if (ranks_by_value.size() == 1) return std::nullopt;
  std::vector<std::string> parts;
  for (const auto& [value, ranks] : ranks_by_value) {
    if (parts.size() <= most_named_values)
      parts.push_back(parts.size() == most_named_values ? "and more"
                                                        : name_ranks(ranks) + " " + describe(value));
  }
  return CallError(kind, join(parts, "; "));
}

std::optional<CallError> compare_pairs(const std::vector<Signature>& by_rank) {
  const size_t ranks = by_rank.size();
  for (size_t from = 0; from < ranks; ++from) {
    for (size_t to = 0; to < ranks; ++to) {
      const int64_t sent = by_rank[from][field_count + to];
      const int64_t expected = by_rank[to][field_count + ranks + from];
      if (from == to || sent == expected) continue;
      return CallError(Failure::count, fmt::format("rank {} sends {} bytes to rank {}, which expects {}",
                                                   from, sent, to, expected));
    }
  }
  return std::nullopt;
}

}  // namespace

Signature signature_of(const team::Call& given) {
  const colltool_call& call = given.operands.call;
  const bool is_valid = given.validity == team::Validity::valid;
  Signature signature = {CallKind::of(given).number, is_valid ? 1 : 0, call.root, 0, 0, -1};
  if (!is_valid || given.file_function >= 0) return signature;
  if (is_reduction(call.collective)) {
    const auto kernel = reduce::identify(given.operands.reducer);
    signature[operation_field] = kernel ? static_cast<int>(kernel->operation)
                                 : given.operation_without_kernel >= 0
                                     ? given.operation_without_kernel
                                     : reduce::operation_count + (call.commutative != 0 ? 1 : 0);
    if (kernel) signature[element_field] = static_cast<int>(kernel->element);
  }
  if (is_among_neighbors(call.collective)) {
    append_edges(call, signature);
  } else if (is_irregular(call.collective)) {
    append_pairwise_sizes(call, given.rank, given.ranks, signature);
  } else {
    signature[size_field] = static_cast<int64_t>(call.bytes);
  }
  return signature;
}

Form form_of(const Signature& signature) { return kind_in(signature[kind_field]).form(); }

std::optional<CallError> find_disagreement(const std::vector<Signature>& by_rank) {
  const auto kind = [](int64_t value) { return "called " + kind_in(value).name(); };
  if (auto error = compare_field(by_rank, kind_field, Failure::other, kind)) return error;
  auto error = compare_field(by_rank, root_field, Failure::root,
                             [](int64_t root) { return fmt::format("gave root {}", root); });
  if (!error)
    error = compare_field(by_rank, validity_field, Failure::arguments, [](int64_t valid) {
      return valid != 0 ? "gave valid arguments" : "gave invalid ones";
    });
  if (!error)
    error = compare_field(by_rank, operation_field, Failure::operation,
                          [](int64_t index) { return "gave " + name_of_operation(index); });
  if (!error)
    error = compare_field(by_rank, size_field, Failure::count,
                          [](int64_t bytes) { return fmt::format("gave {} bytes", bytes); });
  if (!error)
    error = compare_field(by_rank, element_field, Failure::type, [seen = 0](int64_t) mutable {
      return seen++ == 0 ? "gave one datatype" : "gave another";
    });
  const CallKind called = kind_in(by_rank[0][kind_field]);
  if (!error && by_rank[0].size() > field_count)
    error = is_among_neighbors(called.collective()) ? compare_edges(by_rank) : compare_pairs(by_rank);
  if (!error) return std::nullopt;
  return CallError(error->kind, fmt::format("in {}, {}", called.name(), error->what()));
}

std::string name_ranks(const std::vector<int>& ranks) {
  constexpr size_t most_runs = 16;
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < ranks.size() && runs.size() <= most_runs; first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    runs.push_back(runs.size() == most_runs ? "..."
                   : first == last          ? std::to_string(ranks[first])
                                            : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  return (ranks.size() == 1 ? "rank " : "ranks ") + join(runs, ", ");
}

}  // namespace colltool::observe
