// The options that describe a cluster to `predict`.
#pragma once

#include "cli/command.hpp"
#include "predict/cluster.hpp"

namespace colltool::cli {

class ClusterOptions {
 public:
  void declare(Command& command);
  // Throws Error.
  predict::Cluster cluster() const;
  // Such as "32 nodes of 16 ranks; fat-tree, 1us, 100Gbps".
  std::string summary(const predict::Cluster& cluster) const;

 private:
  predict::Wiring wiring() const;

  predict::Seating seating_{.nodes = 0};
  int last_node_ = 0;
  // With values that no user can give, until the options are parsed.
  predict::Wiring wiring_{.taper = 0, .nodes_per_switch = 0, .switches_per_group = 0};
  const std::string no_file{'\0'};
  std::string slurm_file_ = no_file, platform_file_ = no_file;
  std::string network_ = "star", allocation_ = "aligned", torus_, hosts_;
  std::string latency_ = "1us", bandwidth_ = "100Gbps", overhead_ = "0.2us", eager_limit_ = "16K";
};

}  // namespace colltool::cli
