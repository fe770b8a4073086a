#include "bench/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::bench {
namespace {

const std::vector<std::string> form_names = {"blocking", "nonblocking", "persistent"};

std::vector<Call> every_call() {
  std::vector<Call> calls;
  for (Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
    for (Collective collective : all_collectives) calls.push_back({collective, form});
  }
  return calls;
}

[[noreturn]] void refuse_call_name(const std::string& word) {
  std::vector<std::string> known = form_names;
  for (const Call& call : every_call()) known.push_back(call.name());
  throw UsageError(fmt::format(
      "'{}' is no collective such as allreduce, iallreduce or allreduce_init, nor one of all, {}{}",
      printable(word), join(form_names, ", "), did_you_mean(to_lower(word), known)));
}

uint64_t parse_message_size(const std::string& word) {
  const auto bytes = parse_size(word);
  if (!bytes || *bytes == 0 || *bytes > buffer_limit_bytes) {
    throw UsageError(fmt::format(
        "'{}' is not a size from 1 byte to under 2G; write sizes as in 100,4K or 8..1M", printable(word)));
  }
  return *bytes;
}

}  // namespace

std::optional<Call> find_call(std::string_view name) {
  std::string plain = to_lower(trim(name));
  if (plain.starts_with("mpi_")) plain.erase(0, 4);
  for (const Call& call : every_call()) {
    if (call.name() == plain) return call;
  }
  return std::nullopt;
}

std::vector<Call> parse_calls(const std::vector<std::string>& words) {
  std::vector<Call> calls;
  for (const std::string& word : words) {
    const std::string group = to_lower(trim(word));
    const std::optional<Call> named = find_call(word);
    bool is_known = false;
    for (const Call& call : every_call()) {
      if (call != named && group != "all" && group != form_names[static_cast<int>(call.form)]) continue;
      is_known = true;
      if (std::find(calls.begin(), calls.end(), call) == calls.end()) calls.push_back(call);
    }
    if (!is_known) refuse_call_name(word);
  }
  return calls;
}

const std::vector<std::string>& element_names() {
  static const std::vector<std::string> names = {"uint8", "int32", "int64", "float", "double"};
  return names;
}

uint64_t bytes_of(Element element) {
  if (element == Element::uint8) return 1;
  return element == Element::int32 || element == Element::float32 ? 4 : 8;
}

std::vector<uint64_t> parse_sizes(const std::vector<std::string>& words) {
  std::set<uint64_t> sizes;
  for (const std::string& word : words) {
    const size_t dots = word.find("..");
    const uint64_t first = parse_message_size(word.substr(0, dots));
    const uint64_t last = dots == std::string::npos ? first : parse_message_size(word.substr(dots + 2));
    if (last < first) throw UsageError(fmt::format("the range '{}' must start with its smaller end", word));
    for (uint64_t bytes = first; bytes < last; bytes *= 2) sizes.insert(bytes);
    sizes.insert(last);
  }
  return {sizes.begin(), sizes.end()};
}

std::vector<int> ring_neighbors(int rank, int ranks, bool are_targets) {
  const int next = (rank + 1) % ranks, before = (rank + ranks - 1) % ranks;
  if (next == before) return {next};
  return {are_targets ? next : before, are_targets ? before : next};
}

Case Case::of(Call call, uint64_t bytes, Element element, int root) {
  if (call.collective == COLLTOOL_BARRIER) return {call};
  const uint64_t unit = bytes_of(element);
  return {call, std::max<uint64_t>(1, (bytes + unit - 1) / unit) * unit, element,
          has_root(call.collective) ? root : 0};
}

uint64_t Case::largest_buffer_bytes(int ranks) const {
  const Collective c = call.collective;
  const bool is_one_block = c == COLLTOOL_BCAST || c == COLLTOOL_REDUCE || c == COLLTOOL_ALLREDUCE ||
                            c == COLLTOOL_SCAN || c == COLLTOOL_EXSCAN;
  if (is_among_neighbors(c)) return bytes * ring_neighbors(0, ranks, true).size();
  return is_one_block ? bytes : bytes * ranks;
}

std::string Case::label() const { return bytes == 0 ? call.name() : call.name() + " " + format_size(bytes); }

}  // namespace colltool::bench
