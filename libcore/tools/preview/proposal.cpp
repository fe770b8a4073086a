#include "preview/proposal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/bitmap.hpp"

namespace colltool::preview {
namespace {

using topology::Cpus;
using topology::Machine;

// Hands out seats, which are cores or hardware threads, along hwloc's tree.
class Seating {
 public:
  Seating(const Machine& machine, const std::vector<Cpus>& seats) : topology_(machine.get()) {
    for (const Cpus& cpus : seats) {
      hwloc_obj_t object = around(cpus);
      parts_[object].seat = cpus;
      for (; object != nullptr; object = object->parent) {
        Part& part = parts_[object];
        if (part.seats == 0 && object->parent != nullptr) {
          part.parent = &parts_[object->parent];
          part.parent->children.push_back(&part);
        }
        part.free = ++part.seats;
      }
    }
  }

  hwloc_obj_t root() const { return hwloc_get_root_obj(topology_); }
  hwloc_obj_t around(const Cpus& cpus) const {
    hwloc_obj_t object = hwloc_get_obj_covering_cpuset(topology_, topology::to_bitmap(cpus).get());
    return object != nullptr ? object : root();
  }
  int free_in(hwloc_obj_t object) { return parts_[object].free; }

  Cpus take(hwloc_obj_t object, int count) { return take(parts_[object], count); }

 private:
  struct Part {
    int seats = 0, free = 0;
    Cpus seat;  // if it is one
    Part* parent = nullptr;
    std::vector<Part*> children;
  };

  // From the emptiest child with room for all; failing that, from as few children as can be.
  static Cpus take(Part& part, int count) {
    if (!part.seat.empty()) {
      for (Part* above = &part; above != nullptr; above = above->parent) --above->free;
      return part.seat;
    }
    Cpus cpus;
    while (count > 0) {
      Part* best = part.children[0];
      for (Part* child : part.children) {
        const bool both_fit = child->free >= count && best->free >= count;
        if (both_fit ? int64_t{child->free} * best->seats > int64_t{best->free} * child->seats
                     : child->free > best->free)
          best = child;
      }
      const int share = std::min(count, best->free);
      cpus = topology::united(cpus, take(*best, share));
      count -= share;
    }
    return cpus;
  }

  hwloc_topology_t topology_;
  std::unordered_map<hwloc_obj_t, Part> parts_;
};

int depth_of_common_ancestor(hwloc_obj_t one, hwloc_obj_t other) {
  const auto path = [](hwloc_obj_t object) {
    std::vector<hwloc_obj_t> ancestors;
    for (; object != nullptr; object = object->parent) ancestors.insert(ancestors.begin(), object);
    return ancestors;
  };
  const std::vector<hwloc_obj_t> first = path(one), second = path(other);
  return static_cast<int>(std::ranges::mismatch(first, second).in1 - first.begin());
}

class Proposer {
 public:
  Proposer(const Machine& machine, const Wishes& wishes)
      : machine_(machine),
        devices_(job_devices(machine, wishes.gpus, wishes.nics)),
        seats_(*machine.instances("core")) {
    if (seats_.empty()) seats_ = *machine.instances("pu");
    if (seats_.empty()) throw Error("the machine allows no CPU to be used");
    const int ranks = wishes.ranks > 0 ? wishes.ranks : usual_ranks(std::max(wishes.threads, 1));
    deal_gpus(ranks);
    proposal_.threads = wishes.threads > 0 ? wishes.threads : usual_threads();
    choose_seats(int64_t{ranks} * proposal_.threads);
  }

  Proposal finish() {
    Seating seating(machine_, seats_);
    seat_ranks(seating);
    deal_nics(seating);
    note_distance("GPU", &Proposal::Rank::gpu);
    note_distance("network card", &Proposal::Rank::nic);
    proposal_.notes.insert(proposal_.notes.end(), devices_.notes.begin(), devices_.notes.end());
    return std::move(proposal_);
  }

 private:
  int seats_within(const Cpus& cpus) const {
    return static_cast<int>(
        std::ranges::count_if(seats_, [&](const Cpus& seat) { return topology::overlap(seat, cpus); }));
  }

  // The seats of each NUMA node, of each package and of the machine, as far as these hold all seats.
  std::vector<std::vector<int>> domain_sizes() const {
    std::vector<std::vector<int>> levels;
    for (const char* level : {"numa", "package", "machine"}) {
      const std::vector<Cpus> domains = *machine_.instances(level);
      std::vector<int> sizes;
      sizes.reserve(domains.size());
      for (const Cpus& domain : domains) sizes.push_back(seats_within(domain));
      if (room_in(sizes, 1) == std::ssize(seats_)) levels.push_back(std::move(sizes));
    }
    return levels;
  }

  static int room_in(const std::vector<int>& sizes, int threads) {
    int ranks = 0;
    for (int size : sizes) ranks += size / threads;
    return ranks;
  }

  int usual_ranks(int threads) const {
    const int fitting = std::max(static_cast<int>(seats_.size()) / threads, 1);
    if (!devices_.gpus.empty()) return std::min(static_cast<int>(devices_.gpus.size()), fitting);
    for (const std::vector<int>& sizes : domain_sizes()) {
      if (room_in(sizes, threads) > 0) return room_in(sizes, threads);
    }
    return fitting;
  }

  // As many as let each rank stay beside its GPU, or within a NUMA node or package that it need not span.
  int usual_threads() const {
    const auto ranks = static_cast<int>(proposal_.ranks.size());
    int threads = static_cast<int>(seats_.size()) / ranks;
    for (const JobDevice& gpu : devices_.gpus) {
      const auto users =
          static_cast<int>(std::ranges::count_if(proposal_.ranks, [&](const Proposal::Rank& rank) {
            return topology::contains(gpu.cpus, rank.gpu->cpus);
          }));
      if (users > 0 && seats_within(gpu.cpus) > 0)
        threads = std::min(threads, seats_within(gpu.cpus) / users);
    }
    for (const std::vector<int>& sizes : domain_sizes()) {
      while (threads > 1 && ranks >= std::ssize(sizes) && room_in(sizes, threads) < ranks) --threads;
    }
    return std::max(threads, 1);
  }

  void deal_gpus(int ranks) {
    const size_t most = machine_.allowed_cpus().size(), gpus = devices_.gpus.size();
    if (static_cast<size_t>(ranks) > most) refuse_size(ranks);
    proposal_.ranks.resize(ranks);
    for (size_t rank = 0; rank < proposal_.ranks.size() && gpus > 0; ++rank)
      proposal_.ranks[rank].gpu = devices_.gpus[rank * gpus / ranks];
    if (static_cast<size_t>(ranks) < gpus) {
      proposal_.notes.push_back(fmt::format("{} of the {} GPUs get no rank", gpus - ranks, gpus));
    } else if (gpus > 0 && ranks % gpus != 0) {
      proposal_.notes.push_back(fmt::format("{} ranks cannot share {} GPUs evenly", ranks, gpus));
    }
  }

  [[noreturn]] void refuse_size(int64_t needed) const {
    throw Error(fmt::format(
        "the ranks of a node would have {} threads, and it has {} with {}; lower --ranks or --threads",
        needed, counted(seats_.size(), "core"), counted(machine_.allowed_cpus().size(), "hardware thread")));
  }

  void choose_seats(int64_t needed) {
    if (needed > std::ssize(machine_.allowed_cpus())) refuse_size(needed);
    if (needed > std::ssize(seats_)) {
      proposal_.notes.push_back(fmt::format("{} threads share {}", needed, counted(seats_.size(), "core")));
      proposal_.shares_cores = true;
      seats_ = *machine_.instances("pu");
    }
    // hwloc's first kind is the weakest. Across NUMA nodes an even spread matters more.
    const topology::Bitmap weakest = topology::to_bitmap({});
    int efficiency = -1;
    if (hwloc_cpukinds_get_nr(machine_.get(), 0) < 2 || machine_.instances("numa")->size() > 1) return;
    hwloc_cpukinds_get_info(machine_.get(), 0, weakest.get(), &efficiency, nullptr, nullptr, 0);
    const Cpus slow = topology::to_cpus(weakest.get());
    if (efficiency < 0 || seats_within(slow) == 0) return;
    if (needed > std::ssize(seats_) - seats_within(slow)) {
      proposal_.notes.push_back(
          fmt::format("the CPUs {} are slower than the others", topology::format_cpus(slow)));
    } else {
      std::erase_if(seats_, [&](const Cpus& seat) { return topology::overlap(seat, slow); });
    }
  }

  // No rank moves away from its GPU before all have sat down that can stay with theirs.
  void seat_ranks(Seating& seating) {
    std::multimap<int, std::pair<Proposal::Rank*, hwloc_obj_t>, std::greater<>> by_depth;
    const auto queue = [&](Proposal::Rank* rank, hwloc_obj_t home) {
      by_depth.insert({home->depth, {rank, home}});
    };
    for (Proposal::Rank& rank : proposal_.ranks)
      queue(&rank, rank.gpu ? seating.around(rank.gpu->cpus) : seating.root());
    while (!by_depth.empty()) {
      const auto [rank, home] = by_depth.extract(by_depth.begin()).mapped();
      if (seating.free_in(home) >= proposal_.threads) {
        rank->cpus = seating.take(home, proposal_.threads);
      } else {
        queue(rank, home->parent);
      }
    }
    order_ranks();
  }

  // Ranks next to each other then share caches, and GPUs that are equally close go to blocks of them.
  void order_ranks() {
    std::unordered_map<int, unsigned> position;
    for (hwloc_obj_t pu = nullptr; (pu = hwloc_get_next_obj_by_type(machine_.get(), HWLOC_OBJ_PU, pu));)
      position[static_cast<int>(pu->os_index)] = pu->logical_index;
    std::map<Cpus, std::vector<JobDevice>> dealt;
    for (const Proposal::Rank& rank : proposal_.ranks) {
      if (rank.gpu) dealt[rank.gpu->cpus].push_back(*rank.gpu);
    }
    std::ranges::sort(proposal_.ranks, {},
                      [&](const Proposal::Rank& rank) { return position[rank.cpus[0]]; });
    for (auto rank = proposal_.ranks.rbegin(); rank != proposal_.ranks.rend() && rank->gpu; ++rank) {
      std::vector<JobDevice>& left = dealt[rank->gpu->cpus];
      rank->gpu = std::move(left.back());
      left.pop_back();
    }
  }

  // The card closest to the GPU, as on one PCI switch, or else to the cores. Equally close ones go to blocks.
  void deal_nics(const Seating& seating) {
    std::map<std::vector<size_t>, std::vector<Proposal::Rank*>> takers;
    for (Proposal::Rank& rank : proposal_.ranks) {
      std::map<int, std::vector<size_t>> by_closeness;
      for (size_t index = 0; index < devices_.nics.size(); ++index) {
        hwloc_obj_t from = rank.gpu ? rank.gpu->object : seating.around(rank.cpus);
        by_closeness[depth_of_common_ancestor(from, devices_.nics[index].object)].push_back(index);
      }
      if (!by_closeness.empty()) takers[by_closeness.rbegin()->second].push_back(&rank);
    }
    for (const auto& [cards, ranks] : takers) {
      for (size_t turn = 0; turn < ranks.size(); ++turn)
        ranks[turn]->nic = devices_.nics[cards[turn * cards.size() / ranks.size()]];
    }
  }

  // Another NUMA node is far; another cache is not worth a word.
  void note_distance(const char* noun, std::optional<JobDevice> Proposal::Rank::*device) {
    const std::vector<Cpus> domains = *machine_.instances("numa");
    Cpus far;
    for (size_t index = 0; index < proposal_.ranks.size(); ++index) {
      const Proposal::Rank& rank = proposal_.ranks[index];
      const auto is_foreign = [&](const Cpus& domain) {
        return topology::overlap(rank.cpus, domain) && !topology::overlap(domain, (rank.*device)->cpus);
      };
      if (rank.*device && std::ranges::any_of(domains, is_foreign)) far.push_back(static_cast<int>(index));
    }
    if (far.empty()) return;
    proposal_.notes.push_back(fmt::format("the {} is on another NUMA node than some cores of rank{} {}", noun,
                                          far.size() > 1 ? "s" : "", topology::format_cpus(far)));
  }

  const Machine& machine_;
  JobDevices devices_;
  std::vector<Cpus> seats_;
  Proposal proposal_;
};

}  // namespace

Variables Proposal::Rank::variables() const {
  Variables all = gpu ? gpu->variables : Variables();
  if (nic) all.insert(nic->variables.begin(), nic->variables.end());
  return all;
}

Proposal propose(const Machine& machine, const Wishes& wishes) { return Proposer(machine, wishes).finish(); }

}  // namespace colltool::preview
