// Set-up among threads.
#pragma once

#include <algorithm>
#include <barrier>
#include <cstring>
#include <map>

#include "base/error.hpp"
#include "team/exchange.hpp"

namespace colltool::testing {

class ThreadExchange : public team::Exchange {
 public:
  // What the members of one exchange share.
  struct Table {
    explicit Table(std::vector<int> nodes)
        : node_of(std::move(nodes)), offers(node_of.size()), gate(std::ssize(node_of)) {}

    std::vector<int> node_of;
    std::vector<std::span<const std::byte>> offers;
    std::barrier<> gate;
    std::mutex mutex;
    std::map<int, Table> of_nodes;
  };

  ThreadExchange(Table& table, int rank) : table_(table), rank_(rank) {}

  int rank() const override { return rank_; }
  int ranks() const override { return static_cast<int>(table_.node_of.size()); }

  void all_gather(std::span<const std::byte> own, std::byte* all) override {
    table_.offers[rank_] = own;
    table_.gate.arrive_and_wait();
    for (std::span<const std::byte> offer : table_.offers) all = std::ranges::copy(offer, all).out;
    table_.gate.arrive_and_wait();
  }

  void broadcast(std::span<std::byte> bytes) override {
    std::copy_n(gathered<std::byte>(bytes).begin(), bytes.size(), bytes.begin());
  }

  void take_least(std::span<int64_t> values) override {
    const std::vector<int64_t> all = gathered<int64_t>(values);
    for (size_t at = 0; at < all.size(); ++at)
      values[at % values.size()] = std::min(values[at % values.size()], all[at]);
  }

  std::unique_ptr<team::Exchange> within_node() override {
    const std::vector<int>& nodes = table_.node_of;
    const std::scoped_lock lock(table_.mutex);
    Table& table =
        table_.of_nodes.try_emplace(nodes[rank_], std::vector<int>(std::ranges::count(nodes, nodes[rank_])))
            .first->second;
    return std::make_unique<ThreadExchange>(table,
                                            std::count(nodes.begin(), nodes.begin() + rank_, nodes[rank_]));
  }

  std::unique_ptr<engine::HostGroup> host_group() override { throw Error("threads have no host MPI"); }

 private:
  Table& table_;
  int rank_;
};

}  // namespace colltool::testing
