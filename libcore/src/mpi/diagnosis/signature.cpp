#include "mpi/diagnosis/signature.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "mpi/call.hpp"

namespace colltool::mpi {
namespace {

// An irregular collective's signature goes on with the bytes sent to each rank, then those received.
enum SignatureField : size_t {
  kind_field,  // the form and the collective
  validity_field,
  root_field,
  operation_field,
  size_field,
  element_field,
  field_count
};

constexpr std::array operation_names = {"MPI_SUM",
                                        "MPI_PROD",
                                        "MPI_MIN",
                                        "MPI_MAX",
                                        "MPI_LAND",
                                        "MPI_LOR",
                                        "MPI_LXOR",
                                        "MPI_BAND",
                                        "MPI_BOR",
                                        "MPI_BXOR",
                                        "MPI_MINLOC",
                                        "MPI_MAXLOC",
                                        "a user's operation that does not commute",
                                        "a user's operation that commutes"};

int64_t kind_of(Collective collective, Form form) {
  return static_cast<int>(form) * collective_count + collective;
}
Form form_of_kind(int64_t kind) { return static_cast<Form>(kind / collective_count); }
std::string name_of_kind(int64_t kind) {
  return colltool::call_name(static_cast<Collective>(kind % collective_count), form_of_kind(kind));
}

void append_pairwise_sizes(const colltool_call& call, const colltool_shape& shape, Signature& signature) {
  const auto append = [&](const colltool_block* blocks, bool is_only_for_root) {
    for (int peer = 0; peer < shape.ranks; ++peer) {
      signature.push_back(static_cast<int64_t>(blocks != nullptr                       ? blocks[peer].bytes
                                               : is_only_for_root && peer != call.root ? 0
                                                                                       : call.bytes));
    }
  };
  append(call.send_blocks, has_root(call.collective));
  append(call.recv_blocks, has_root(call.collective));
  if (!has_root(call.collective) || shape.rank == call.root) return;
  signature[field_count + call.root + (call.collective == COLLTOOL_GATHERV ? shape.ranks : 0)] =
      0;  // The root is silent that way.
}

template <typename Describe>
std::optional<MpiError> compare_field(const std::vector<Signature>& by_rank, SignatureField field,
                                      int error_class, Describe describe) {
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
  return MpiError(error_class, join(parts, "; "));
}

std::optional<MpiError> compare_pairs(const std::vector<Signature>& by_rank) {
  const size_t ranks = by_rank.size();
  for (size_t from = 0; from < ranks; ++from) {
    for (size_t to = 0; to < ranks; ++to) {
      const int64_t sent = by_rank[from][field_count + to];
      const int64_t expected = by_rank[to][field_count + ranks + from];
      if (from == to || sent == expected) continue;
      return MpiError(MPI_ERR_COUNT, fmt::format("rank {} sends {} bytes to rank {}, which expects {}", from,
                                                 sent, to, expected));
    }
  }
  return std::nullopt;
}

}  // namespace

Signature signature_of(const colltool_call& call, Form form, const colltool_shape& shape) {
  Signature signature = {kind_of(call.collective, form), 1, call.root, 0, 0, -1};
  if (is_reduction(call.collective))
    signature[operation_field] = reduce::operation_count + (call.commutative != 0 ? 1 : 0);
  if (is_irregular(call.collective)) {
    append_pairwise_sizes(call, shape, signature);
  } else {
    signature[size_field] = static_cast<int64_t>(call.bytes);
  }
  return signature;
}

Signature signature_of(const Arguments& a, Form form, const colltool_shape& shape) {
  Call call;
  colltool_operands operands{};
  try {
    call.describe(a, shape, operands);
  } catch (const MpiError&) {
    operands = {};
  }
  if (operands.call.size == 0) return {kind_of(a.collective, form), 0, a.root, 0, 0, -1};
  Signature signature = signature_of(operands.call, form, shape);
  if (const int operation = is_reduction(a.collective) ? predefined.operation(a.op) : -1; operation >= 0) {
    const TypeInfo* type = predefined.find(a.recv.type);
    signature[operation_field] = operation;
    signature[element_field] = type != nullptr ? type->element : -1;
  }
  return signature;
}

Form form_of(const Signature& signature) { return form_of_kind(signature[kind_field]); }
std::string call_name(const Signature& signature) { return name_of_kind(signature[kind_field]); }

std::optional<MpiError> find_disagreement(const std::vector<Signature>& by_rank) {
  const auto kind = [](int64_t value) { return "called " + name_of_kind(value); };
  if (auto error = compare_field(by_rank, kind_field, MPI_ERR_OTHER, kind)) return error;
  auto error = compare_field(by_rank, root_field, MPI_ERR_ROOT,
                             [](int64_t root) { return fmt::format("gave root {}", root); });
  if (!error)
    error = compare_field(by_rank, validity_field, MPI_ERR_ARG, [](int64_t valid) {
      return valid != 0 ? "gave valid arguments" : "gave invalid ones";
    });
  if (!error)
    error = compare_field(by_rank, operation_field, MPI_ERR_OP,
                          [](int64_t index) { return std::string("gave ") + operation_names.at(index); });
  if (!error)
    error = compare_field(by_rank, size_field, MPI_ERR_COUNT,
                          [](int64_t bytes) { return fmt::format("gave {} bytes", bytes); });
  if (!error)
    error = compare_field(by_rank, element_field, MPI_ERR_TYPE, [seen = 0](int64_t) mutable {
      return seen++ == 0 ? "gave one datatype" : "gave another";
    });
  if (!error && by_rank[0].size() > field_count) error = compare_pairs(by_rank);
  if (!error) return std::nullopt;
  return MpiError(error->code, fmt::format("in {}, {}", call_name(by_rank[0]), error->what()));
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

}  // namespace colltool::mpi
