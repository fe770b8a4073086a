#include "topology/strategies.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/bitmap.hpp"

namespace colltool::topology {
namespace {

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

struct CollectedReply : colltool_split_reply {
  Placement placement;
  std::vector<Offer> offers;

  static CollectedReply& of(colltool_split_reply* reply) { return *static_cast<CollectedReply*>(reply); }

  CollectedReply() : colltool_split_reply{.size = sizeof(colltool_split_reply)} {
    group = [](colltool_split_reply* reply, uint64_t key, const char* name) noexcept {
      of(reply).placement.candidates.push_back({key, text_or_empty(name)});
    };
    at_least = [](colltool_split_reply* reply, uint64_t ranks) noexcept {
      of(reply).placement.min_ranks = ranks;
    };
    none = [](colltool_split_reply* reply, const char* reason, const char* remedy) noexcept {
      of(reply).placement = {.refusal = {text_or_empty(reason), text_or_empty(remedy)}};
    };
    offer = [](colltool_split_reply* reply, const char* hint, const char* meaning,
               const hwloc_bitmap_s* cpus) noexcept {
      of(reply).offers.push_back(
          {text_or_empty(hint), text_or_empty(meaning), "", cpus != nullptr ? to_cpus(cpus) : Cpus()});
    };
  }
};

// A query together with what it points to.
struct OwnedQuery : colltool_split_query {
  Bitmap cpus = to_bitmap({});
  std::vector<const char*> switch_names;

  explicit OwnedQuery(const char* text)
      : colltool_split_query{.size = sizeof(colltool_split_query), .hint = text} {}

  void set_machine(const Site& site) {
    topology = site.machine->get();
    cpus = to_bitmap(*site.binding);
    hwloc_bitmap_and(cpus.get(), cpus.get(), hwloc_topology_get_topology_cpuset(topology));
    binding = cpus.get();
  }

  void set_network(const Site& site) {
    for (const std::string& name : site.network->switches) switch_names.push_back(name.c_str());
    host = site.network->node_name.c_str();
    node = site.node;
    switches = switch_names.data();
    switch_levels = switch_names.size();
    why_no_switches = site.network->why_no_switches.c_str();
  }
};

bool shares_our_hwloc(const colltool_split_strategy& strategy) {
  return strategy.hwloc_api_version >> 16 == hwloc_get_api_version() >> 16;
}

}  // namespace

Placement Hint::place(const Site& site) const {
  OwnedQuery query(text.c_str());
  if (uses_network) query.set_network(site);
  if (uses_machine) {
    if (!shares_our_hwloc(*strategy)) {
      throw Error(
          fmt::format("the split strategy '{}' was built for hwloc {}, and colltool runs with hwloc {}; "
                      "rebuild it with hwloc_api_version = HWLOC_API_VERSION",
                      strategy->name, strategy->hwloc_api_version >> 16, hwloc_get_api_version() >> 16));
    }
    query.set_machine(site);
    if (hwloc_bitmap_iszero(query.binding) != 0)
      return {
          .refusal = {"the machine has none of the bound CPUs", "check HWLOC_XMLFILE and HWLOC_SYNTHETIC"}};
  }
  CollectedReply reply;
  strategy->place(&query, &reply);
  Refusal& refusal = reply.placement.refusal;
  if (reply.placement.candidates.empty() && refusal.reason.empty())
    refusal.reason = fmt::format("the split strategy '{}' gave no group", strategy->name);
  return std::move(reply.placement);
}

std::optional<Hint> Strategies::find(const std::string& text) const {
  for (const colltool_split_strategy* strategy : list_) {
    if (const uint32_t uses = strategy->accepts(text.c_str())) {
      return Hint{text, strategy, (uses & COLLTOOL_SPLIT_USES_MACHINE) != 0,
                  (uses & COLLTOOL_SPLIT_USES_NETWORK) != 0};
    }
  }
  return std::nullopt;
}

std::optional<Hint> Strategies::find_in_any_case(const std::string& text) const {
  if (auto hint = find(text)) return hint;
  const std::string lowered = to_lower(text);
  constexpr std::string_view scheme = "hwloc://";  // Each such name is also a plain hint in lower case.
  return find(lowered.starts_with(scheme) ? lowered.substr(scheme.size()) : lowered);
}

std::string Strategies::suggestion(const std::string& text) const {
  if (const auto hint = find_in_any_case(text))
    return fmt::format("; did you mean '{}'?", printable(hint->text));
  std::vector<std::string> known = spellings();
  if (std::string near = did_you_mean(text, known); !near.empty()) return near;
  for (const std::string& spelling : known) {
    if (text.size() >= 2 && spelling.starts_with(to_lower(text))) return "; did you mean '" + spelling + "'?";
  }
  return "";
}

std::vector<std::string> Strategies::spellings() const {
  std::vector<std::string> all;
  for (const colltool_split_strategy* strategy : list_) {
    for (const char* const* entry = strategy->spellings; entry != nullptr && *entry != nullptr; ++entry)
      all.emplace_back(*entry);
  }
  return all;
}

std::vector<Offer> Strategies::offers(const Site& site) const {
  std::vector<Offer> all;
  for (const colltool_split_strategy* strategy : list_) {
    if (strategy->list == nullptr || (strategy->hwloc_api_version != 0 && !shares_our_hwloc(*strategy)))
      continue;
    OwnedQuery query("");
    query.set_machine(site);
    query.set_network(site);
    CollectedReply reply;
    strategy->list(&query, &reply);
    for (Offer& offer : reply.offers) {
      offer.strategy = strategy->name;
      all.push_back(std::move(offer));
    }
  }
  return all;
}

}  // namespace colltool::topology
