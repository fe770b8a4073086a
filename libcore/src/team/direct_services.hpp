#pragma once

#include <vector>

#include "team/membership.hpp"

namespace colltool::team {

// A team as direct algorithms see it: the core's services, and each component's state.
class DirectServices : colltool_team {
 public:
  DirectServices(Context& context, const Membership& membership, uint64_t team_id);
  DirectServices(const DirectServices&) = delete;
  DirectServices& operator=(const DirectServices&) = delete;
  ~DirectServices();

  struct Prepared {
    const registry::Algorithm* algorithm;
    void* state;
    const char* refusal;  // null if the algorithm can serve the team
  };

  // Attaches the component and prepares the algorithm, each only once.
  Prepared prepare(const registry::Algorithm& algorithm);

 private:
  static DirectServices& from(const colltool_team* team) {
    return *static_cast<DirectServices*>(const_cast<colltool_team*>(team));
  }
  int map_region(const char* name, size_t bytes, size_t zeroed_bytes, void** bases);
  int process_of(int32_t peer) const { return context_.node().processes[membership_.node_ranks[peer]]; }

  Context& context_;
  const Membership& membership_;
  uint64_t team_id_;
  const registry::Component* preparing_ = nullptr;
  std::vector<std::pair<const registry::Component*, void*>> states_;
  std::vector<Prepared> prepared_;
  std::vector<node::Arena::Region*> regions_;
};

}  // namespace colltool::team
