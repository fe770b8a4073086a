// The set-up of a context makes everything on which a later choice depends equal on all ranks. These
// functions are collective, and throw Error.
#pragma once

#include "plan/layout.hpp"
#include "team/node_setup.hpp"

namespace colltool::team {

struct Configuration {
  uint64_t id = 0;
  const char* refusal = nullptr;  // why all calls are left to the host MPI
  bool are_settings_equal = true;
  std::shared_ptr<const selection::Policy> policy;
  size_t longest_cpu_list = 0;
};

// Compares settings and plugins, and shares rank 0's rules.
Configuration agree_on_configuration(Process& process, Exchange& exchange);

// What holds on all nodes.
struct Conditions {
  Abilities abilities{false, false, true, false};
  bool shared_memory = false;
  bool single_copy = false;
  bool oversubscribed = false;  // on any node
  bool gpu_buffers = false;     // may be given on any rank
  const char* refusal = nullptr;
};

// `why_no_thread` is empty where this rank has its progress thread, or needs none.
Conditions agree_on_conditions(const Abilities& own, const std::string& why_no_thread,
                               const std::string& sign_of_gpu, const Node& node, Exchange& exchange);

// Local: keeps one copy of each large irregular table for all ranks of the node.
plan::Sequence::Store store_for(const Node& node);

plan::Layout gather_layout(const Node& node, Exchange& exchange);

}  // namespace colltool::team
