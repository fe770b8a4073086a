// Every constructor of intracommunicators.
#include "host.hpp"
#include "program.hpp"

namespace generated {
namespace {

// Some of the ranks, in some order.
MPI_Group draw_group(Step& step) {
  const std::vector<int> order = step.common.order(step.comm.size);
  MPI_Group all = MPI_GROUP_NULL, some = MPI_GROUP_NULL;
  MPI_Comm_group(step.comm.handle, &all);
  MPI_Group_incl(all, step.common.between((step.comm.size + 1) / 2, step.comm.size), order.data(), &some);
  MPI_Group_free(&all);
  return some;
}

template <typename Make>
void for_members_of_a_group(Step& step, Make make) {
  MPI_Group group = draw_group(step);
  int rank = MPI_UNDEFINED;
  MPI_Group_rank(group, &rank);
  if (rank != MPI_UNDEFINED) make(group);
  MPI_Group_free(&group);
}

void by_idup(Step& step, MPI_Comm* made) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(step.comm.handle, made, &request);
  step.program.requests.push_back({request, RequestKind::collective, [](const MPI_Status*) {}});
  finish_requests(step);
}

void by_split(Step& step, MPI_Comm* made) {
  const int colour = step.own.one_of<int>({0, 0, 0, 0, 1, 1, 1, MPI_UNDEFINED});
  MPI_Comm_split(step.comm.handle, colour, step.own.below(3), made);
}

void by_create(Step& step, MPI_Comm* made) {
  MPI_Group group = draw_group(step);
  MPI_Comm_create(step.comm.handle, group, made);
  MPI_Group_free(&group);
}

void by_create_group(Step& step, MPI_Comm* made) {
  const int tag = step.comm.next_tag++;
  for_members_of_a_group(step,
                         [&](MPI_Group group) { MPI_Comm_create_group(step.comm.handle, group, tag, made); });
}

void by_cart_create(Step& step, MPI_Comm* made) {
  const int length = step.common.between((step.comm.size + 1) / 2, step.comm.size), is_periodic = 1;
  MPI_Cart_create(step.comm.handle, 1, &length, &is_periodic, 0, made);
}

void by_cart_sub(Step& step, MPI_Comm* made) {
  int lengths[] = {0, 0};
  MPI_Dims_create(step.comm.size, 2, lengths);
  const int periodic[] = {0, 0}, kept[] = {1, 0};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(step.comm.handle, 2, lengths, periodic, 0, &grid);
  MPI_Cart_sub(grid, kept, made);
  MPI_Comm_free(&grid);
}

void by_graph_create(Step& step, MPI_Comm* made) {
  const int size = step.comm.size;
  std::vector<int> ends(size), edges(size);
  for (int i = 0; i < size; ++i) {
    ends[i] = i + 1;
    edges[i] = size - 1 - i;
  }
  MPI_Graph_create(step.comm.handle, size, ends.data(), edges.data(), 0, made);
}

void by_dist_graph_create(Step& step, MPI_Comm* made) {
  const int opposite = step.comm.size - 1 - step.comm.rank, one = 1;
  MPI_Dist_graph_create(step.comm.handle, 1, &step.comm.rank, &one, &opposite, &one, MPI_INFO_NULL, 0, made);
}

void by_dist_graph_create_adjacent(Step& step, MPI_Comm* made) {
  const int opposite = step.comm.size - 1 - step.comm.rank, one = 1;
  MPI_Dist_graph_create_adjacent(step.comm.handle, 1, &opposite, &one, 1, &opposite, &one, MPI_INFO_NULL, 0,
                                 made);
}

void by_intercomm_merge(Step& step, MPI_Comm* made) {
  if (step.comm.size == 1) return by_split(step, made);
  const int side = step.comm.rank % 2;
  // The leaders talk on a duplicate, where no receive with a wildcard is open.
  MPI_Comm bridge = MPI_COMM_NULL, half = MPI_COMM_NULL, between = MPI_COMM_NULL;
  MPI_Comm_dup(step.comm.handle, &bridge);
  MPI_Comm_split(step.comm.handle, side, 0, &half);
  MPI_Intercomm_create(half, 0, bridge, 1 - side, 0, &between);
  MPI_Barrier(between);
  MPI_Intercomm_merge(between, 1 - side, made);
  for (MPI_Comm* comm : {&between, &half, &bridge}) MPI_Comm_free(comm);
}

#if HAS_MPI_4
void by_idup_with_info(Step& step, MPI_Comm* made) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup_with_info(step.comm.handle, MPI_INFO_ENV, made, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void by_create_from_group(Step& step, MPI_Comm* made) {
  const std::string tag = std::to_string(step.common.bits());
  for_members_of_a_group(step, [&](MPI_Group group) {
    MPI_Comm_create_from_group(group, tag.c_str(), MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, made);
  });
}
#endif

struct Constructor {
  const char* name;
  void (*make)(Step&, MPI_Comm*);
};

constexpr Constructor constructors[] = {
    {"dup", [](Step& step, MPI_Comm* made) { MPI_Comm_dup(step.comm.handle, made); }},
    {"dup of self", [](Step&, MPI_Comm* made) { MPI_Comm_dup(MPI_COMM_SELF, made); }},
    {"dup_with_info",
     [](Step& step, MPI_Comm* made) { MPI_Comm_dup_with_info(step.comm.handle, MPI_INFO_ENV, made); }},
    {"split_type",
     [](Step& step, MPI_Comm* made) {
       MPI_Comm_split_type(step.comm.handle, MPI_COMM_TYPE_SHARED, step.own.below(3), MPI_INFO_NULL, made);
     }},
    {"idup", by_idup},
    {"split", by_split},
    {"create", by_create},
    {"create_group", by_create_group},
    {"cart_create", by_cart_create},
    {"cart_sub", by_cart_sub},
    {"graph_create", by_graph_create},
    {"dist_graph_create", by_dist_graph_create},
    {"dist_graph_create_adjacent", by_dist_graph_create_adjacent},
    {"intercomm_merge", by_intercomm_merge},
#if HAS_MPI_4
    {"idup_with_info", by_idup_with_info},
    {"create_from_group", by_create_from_group},
#endif
};

bool is_allowed(const Constructor& constructor, const Step& step) {
  // Threads may not make collectives on MPI_COMM_SELF at the same time.
  return constructor.name != std::string("dup of self") || step.program.thread_name.empty();
}

}  // namespace

Communicator new_communicator(Step& step) {
  const Constructor* constructor = nullptr;
  do {
    constructor = &constructors[step.common.below(std::size(constructors))];
  } while (!is_allowed(*constructor, step));
  const Journal::Entry entry = step.begin(std::string("new communicator by ") + constructor->name);
  MPI_Comm handle = MPI_COMM_NULL;
  constructor->make(step, &handle);
  Communicator made(handle, constructor->name + (" of step " + entry.step));
  entry.record(mix(made.rank, made.size));
  return made;
}

void free_communicator(Step& step) {
  // Open MPI crashes if a call on the communicator is pending.
  if (step.own.percent(50) || host::is_open_mpi) finish_requests(step);
  step.begin("free the communicator");
  MPI_Comm_free(&step.comm.handle);
}

}  // namespace generated
