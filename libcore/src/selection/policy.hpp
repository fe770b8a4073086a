#pragma once

#include <functional>

#include "rules/reader.hpp"
#include "selection/selection.hpp"

namespace colltool::selection {

class Policy {
 public:
  enum class Source { user_file, setting, site_file, defaults, learned };
  struct Layer {
    Source source;
    rules::RuleFile file;  // For a setting, the path is its name.
  };

  // By precedence.
  explicit Policy(std::vector<Layer> layers);
  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;

  const std::vector<Layer>& layers() const { return layers_; }

  // One layer's live rules for a collective and level, with sizes in colltool's terms.
  struct Part {
    const Layer* layer;
    std::vector<const rules::Rule*> rules;
  };
  const std::vector<Part>& parts(Collective collective, rules::Level level) const {
    return parts_[collective][static_cast<size_t>(level)];
  }

 private:
  std::vector<Layer> layers_;
  std::deque<rules::Rule> restated_;
  std::array<std::array<std::vector<Part>, rules::all_levels.size()>, collective_count> parts_;
};

// By size and placement; the collective and the level are not compared.
bool matches_team(const rules::Condition& when, const TeamFacts& team);

// Such as "tuned.yaml:12", or "the default rules".
std::string origin_of(const Policy::Layer& layer, const rules::Rule& rule);

// What gather_policy does, in two steps. `complain` gets each message; a file that is invalid is left out.
struct LoadedLayers {
  std::vector<Policy::Layer> layers;
  bool user_file_failed = false;
};
LoadedLayers load_layers(const Settings& settings, const registry::Registry& registry,
                         const std::function<void(std::string_view)>& complain);
std::string encode_policy(const std::vector<Policy::Layer>& layers);

// The layers as gather_policy shares them, after printing them if dump_dynamic_rules says so.
std::string publish_layers(const std::vector<Policy::Layer>& layers, const Settings& settings,
                           const registry::Registry& registry);

// Why rules that were measured at `origin` do not hold here, or "". An empty `mpi`, which is as mpi_version()
// gives it, is not compared.
std::string why_foreign(const rules::Origin& origin, const std::string& mpi);
// That text as an origin has it.
std::string mpi_title(const std::string& version);

// Reads a file and makes all checks, those that need the plugins included.
rules::Reading read_checked(const std::string& path, const registry::Registry& registry,
                            const rules::ReadOptions& options = {});

}  // namespace colltool::selection
