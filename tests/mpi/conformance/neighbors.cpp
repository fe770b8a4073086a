// The neighborhood collectives, against a reference that every rank works out from the whole graph.
#include <algorithm>
#include <numeric>

#include "call.hpp"

namespace conformance {
namespace {

enum class Kind { allgather, allgatherv, alltoall, alltoallv, alltoallw };

// Where a received block comes from.
struct Origin {
  int rank;
  int block;
};

struct Topology {
  std::string name;
  MPI_Comm handle = MPI_COMM_NULL;
  std::vector<int> targets;
  std::vector<Origin> origins;
};

Topology grid(const std::vector<int>& sizes, const std::vector<int>& periods) {
  Topology made{"a grid of " + std::to_string(sizes.size()) + " dimensions"};
  MPI_Cart_create(comm, static_cast<int>(sizes.size()), sizes.data(), periods.data(), 0, &made.handle);
  for (int dimension = 0; dimension < std::ssize(sizes); ++dimension) {
    int before = 0, after = 0;
    MPI_Cart_shift(made.handle, dimension, 1, &before, &after);
    made.targets.insert(made.targets.end(), {before, after});
    made.origins.insert(made.origins.end(), {{before, 2 * dimension + 1}, {after, 2 * dimension}});
  }
  return made;
}

// The n-th edge from a source is its n-th edge to this rank.
std::vector<Origin> origins_of(const std::vector<int>& sources,
                               const std::vector<std::vector<int>>& targets) {
  std::vector<Origin> origins;
  std::vector<int> next(ranks);
  for (const int source : sources) {
    while (targets[source][next[source]] != rank) ++next[source];
    origins.push_back({source, next[source]++});
  }
  return origins;
}

// With loops, repeated edges and, in the directed one, a rank that has no edges at all.
Topology graph(bool is_directed, uint32_t seed) {
  std::vector<std::vector<int>> targets(ranks);
  const int connected = is_directed && ranks > 2 ? ranks - 1 : ranks;
  for (int edge = 0; edge < 3 * ranks; ++edge) {
    const auto from = static_cast<int>(mix(seed, 2 * edge) % connected),
               to = static_cast<int>(mix(seed, 2 * edge + 1) % connected);
    targets[from].push_back(to);
    if (!is_directed && from != to) targets[to].push_back(from);
  }
  Topology made{is_directed ? "a distributed graph" : "a graph", MPI_COMM_NULL, targets[rank]};
  std::vector<int> sources, ends, edges;
  for (int from = ranks - 1; from >= 0; --from)
    sources.insert(sources.end(), std::ranges::count(targets[from], rank), from);
  for (const std::vector<int>& list : targets) {
    edges.insert(edges.end(), list.begin(), list.end());
    ends.push_back(static_cast<int>(edges.size()));
  }
  if (is_directed) {
    const std::vector<int> weights(edges.size(), 1);
    MPI_Dist_graph_create_adjacent(comm, static_cast<int>(sources.size()), sources.data(), weights.data(),
                                   static_cast<int>(made.targets.size()), made.targets.data(), weights.data(),
                                   MPI_INFO_NULL, 0, &made.handle);
  } else {
    MPI_Graph_create(comm, ranks, ends.data(), edges.data(), 0, &made.handle);
  }
  made.origins = origins_of(is_directed ? sources : made.targets, targets);
  return made;
}

// A buffer whose blocks lie backwards and apart, where the collective lets them.
struct Blocks {
  Blocks(Layout layout, const std::vector<int>& its_counts, bool are_placed)
      : buffer(Element::word, layout,
               std::reduce(its_counts.begin(), its_counts.end()) + std::ssize(its_counts) + 1),
        counts(its_counts),
        starts(counts.size()),
        types(counts.size() + 1, buffer.type()) {
    for (int at = 0, next = 0; at < std::ssize(counts); ++at) {
      const size_t block = are_placed ? counts.size() - 1 - at : at;
      starts[block] = next;
      next += counts[block] + (are_placed ? 1 : 0);
    }
    counts.push_back(0);  // so that no array is null
    starts.push_back(0);
    for (const int start : starts) offsets.push_back(start * buffer.extent());
    wide_counts.assign(counts.begin(), counts.end());
    wide_starts.assign(starts.begin(), starts.end());
  }

  Buffer buffer;
  std::vector<int> counts, starts;
  std::vector<MPI_Datatype> types;
  std::vector<MPI_Count> wide_counts;
  std::vector<MPI_Aint> wide_starts, offsets;
};

class Exchange {
 public:
  Exchange(const Topology& topology, Kind kind, int count, uint32_t seed)
      : topology_(topology),
        kind_(kind),
        count_(count),
        seed_(seed),
        send_(layout(0), sent_counts(), kind >= Kind::alltoallv),
        recv_(layout(1), received_counts(), kind == Kind::allgatherv || kind >= Kind::alltoallv) {}

  void run(Form form) {
    if (form == Form::init) call(form);
    for (uint32_t round = 0; round < (form == Form::init ? 2 : 1); ++round) {
      fill(round);
      form == Form::init ? MPI_Start(&request_) : call(form);
      if (form != Form::blocking) MPI_Wait(&request_, MPI_STATUS_IGNORE);
      const std::string mistake = recv_.buffer.difference() + send_.buffer.difference();
      require(mistake.empty(), "neighborhood collective " + std::to_string(static_cast<int>(kind_)) + " of " +
                                   std::to_string(count_) + " words on " + topology_.name + ": " + mistake);
    }
    if (form == Form::init) MPI_Request_free(&request_);
  }

 private:
  bool gathers() const { return kind_ <= Kind::allgatherv; }
  Layout layout(uint32_t side) const {
    return option("types") == "plain" ? Layout::plain : static_cast<Layout>(mix(seed_, 2 * rank + side) % 4);
  }

  int count_of(Origin origin) const {
    if (kind_ == Kind::allgather || kind_ == Kind::alltoall || origin.rank == MPI_PROC_NULL) return count_;
    return count_ * static_cast<int>(mix(seed_ + origin.rank, gathers() ? 0 : origin.block) % 3) / 2;
  }
  std::vector<int> sent_counts() const {
    std::vector<int> counts(gathers() ? 1 : topology_.targets.size());
    for (int block = 0; block < std::ssize(counts); ++block) counts[block] = count_of({rank, block});
    return counts;
  }
  std::vector<int> received_counts() const {
    std::vector<int> counts(topology_.origins.size());
    std::ranges::transform(topology_.origins, counts.begin(),
                           [&](Origin origin) { return count_of(origin); });
    return counts;
  }

  std::vector<uint32_t> words_of(Origin origin, uint32_t round) const {
    std::vector<uint32_t> words(count_of(origin));
    std::iota(words.begin(), words.end(), mix(mix(seed_ + round, origin.rank), gathers() ? 0 : origin.block));
    return words;
  }

  void fill(uint32_t round) {
    send_.buffer.clear();
    recv_.buffer.clear();
    for (int block = 0; block + 1 < std::ssize(send_.counts); ++block)
      send_.buffer.put_input(send_.starts[block], send_.counts[block], words_of({rank, block}, round).data());
    for (size_t block = 0; block < topology_.origins.size(); ++block) {
      const Origin origin = topology_.origins[block];
      if (origin.rank != MPI_PROC_NULL)
        recv_.buffer.expect(recv_.starts[block], recv_.counts[block], words_of(origin, round).data());
    }
  }

// clang-format off
#define NEIGHBOR_CALLS(X, counts, starts) \
  X(allgather, from, count_, sent, to, count_, received) \
  X(allgatherv, from, send_.counts[0], sent, to, recv_.counts.data(), recv_.starts.data(), received) \
  X(alltoall, from, count_, sent, to, count_, received) \
  X(alltoallv, from, send_.counts.data(), send_.starts.data(), sent, to, recv_.counts.data(), recv_.starts.data(), received) \
  X(alltoallw, from, send_.counts.data(), send_.offsets.data(), send_.types.data(), \
    to, recv_.counts.data(), recv_.offsets.data(), recv_.types.data())
  // clang-format on

  int call(Form form) {
    void *from = send_.buffer.address(), *to = recv_.buffer.address();
    const MPI_Datatype sent = send_.buffer.type(), received = recv_.buffer.type();
#define BLOCKING(name, ...)                          \
  if (kind_ == Kind::name && form == Form::blocking) \
    return MPI_Neighbor_##name(__VA_ARGS__, topology_.handle);
#define WIDE(name, ...)                                                \
  if (kind_ == Kind::name && form == Form::blocking && seed_ % 2 == 0) \
    return MPI_Neighbor_##name##_c(__VA_ARGS__, topology_.handle);
#define NONBLOCKING(name, ...)                          \
  if (kind_ == Kind::name && form == Form::nonblocking) \
    return MPI_Ineighbor_##name(__VA_ARGS__, topology_.handle, &request_);
#define PERSISTENT(name, ...) \
  if (kind_ == Kind::name)    \
    return CONFORMANCE_INIT(Neighbor_##name)(__VA_ARGS__, topology_.handle, MPI_INFO_NULL, &request_);
#if MPI_VERSION >= 4
    NEIGHBOR_CALLS(WIDE, wide_counts, wide_starts)
#endif
    NEIGHBOR_CALLS(BLOCKING, counts, starts)
    NEIGHBOR_CALLS(NONBLOCKING, counts, starts)
    NEIGHBOR_CALLS(PERSISTENT, counts, starts)
    return MPI_ERR_OTHER;
  }

  const Topology& topology_;
  Kind kind_;
  int count_;
  uint32_t seed_;
  Blocks send_, recv_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

void exchange_on(std::vector<Topology> topologies) {
  auto seed = static_cast<uint32_t>(number("seed", 0));
  for (Topology& topology : topologies) {
    MPI_Barrier(topology.handle);  // Across nodes, this lets nonblocking calls be served.
    for (const int count : {0, 3, 200, 9000, static_cast<int>(number("bytes", 600000) / 4)}) {
      for (const Kind kind :
           {Kind::allgather, Kind::allgatherv, Kind::alltoall, Kind::alltoallv, Kind::alltoallw})
        Exchange(topology, kind, count, ++seed).run(chosen_form());
    }
    MPI_Comm_free(&topology.handle);
  }
}

const Case neighbors("neighbors", [] {
  std::vector<int> plane(2);
  MPI_Dims_create(ranks, 2, plane.data());
  exchange_on({grid({ranks}, {1}), grid(plane, {0, 1}), grid({1, plane[1], plane[0]}, {1, 0, 1}),
               graph(false, 1), graph(true, 2), graph(true, 3)});
});

// No neighbor is repeated here, so every MPI can be compared.
const Case neighbors_in_line("neighbors_in_line", [] { exchange_on({grid({ranks}, {0})}); });

const Case neighbors_in_ring("neighbors_in_ring", [] { exchange_on({grid({ranks}, {1})}); });

const Case neighbor_mistakes("neighbor_mistakes", [] {
  Topology ring = grid({ranks}, {1});
  MPI_Comm_set_errhandler(ring.handle, MPI_ERRORS_RETURN);
  std::vector<int> sent(8, rank), received(8, -1);
  const int sent_count = rank == 0 ? 4 : 2;
  const int code =
      MPI_Neighbor_allgather(sent.data(), sent_count, MPI_INT, received.data(), 2, MPI_INT, ring.handle);
  const bool hears_first = ring.targets[0] == 0 || ring.targets[1] == 0;
  require(!hears_first || code != MPI_SUCCESS, "a block that is too long passed");
  require(received[4] == -1, "a block that is too long was written");
  Exchange(ring, Kind::alltoallv, 9000, 1).run(Form::blocking);
  MPI_Comm_free(&ring.handle);
});

}  // namespace
}  // namespace conformance
