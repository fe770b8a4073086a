// Kinds of communicators, and what they cost.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "call.hpp"

namespace conformance {
namespace {

MPI_Comm listed_comm(const std::string& list, int world_rank) {
  std::istringstream members(list);
  int place = -1, key = 0;
  for (std::string member; std::getline(members, member, ','); ++key) {
    if (std::stoi(member) == world_rank) place = key;
  }
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, place < 0 ? 1 : 0, place, &made);
  return made;
}

int64_t mapping_count() {
  std::ifstream maps("/proc/self/maps");
  int64_t count = 0;
  for (std::string line; std::getline(maps, line);) ++count;
  return count;
}

const Case intercommunicator("intercommunicator", [] {
  MPI_Comm half = make_comm("halves"), inter = MPI_COMM_NULL, merged = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 5, &inter);
  int one = 1, others = 0, remote = 0;
  MPI_Comm_remote_size(inter, &remote);
  MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, inter);
  require(others == remote, "the sum is not the other group's");
  int value = rank == 0 ? 42 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&value, 1, MPI_INT, rank == 0 ? MPI_ROOT : rank % 2 == 0 ? MPI_PROC_NULL : 0, inter, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(value == (rank == 0 || rank % 2 == 1 ? 42 : 0), "the broadcast went astray");
  MPI_Intercomm_merge(inter, rank % 2, &merged);
  for (Collective c : {Collective::gatherv, Collective::scatterv}) run(varied(c, merged, 400, 3));
  for (MPI_Comm* made : {&merged, &inter, &half}) MPI_Comm_free(made);
});

const Case short_lived("short_lived", [] {
  const auto churn = [](int64_t rounds) {
    for (int64_t round = 0; round < rounds; ++round) {
      MPI_Comm copy = MPI_COMM_NULL;
      MPI_Comm_dup(comm, &copy);
      for (int64_t call = number("calls", 1); call > 0; --call) MPI_Barrier(copy);
      MPI_Comm_free(&copy);
    }
  };
  const int64_t rounds = number("rounds", 1000);
  churn(rounds / 10);
  const int64_t mappings = mapping_count(), shared = memory_figure("RssShmem"),
                own = memory_figure("RssAnon");
  churn(rounds);
  require(mapping_count() <= mappings + 2, "mappings grew");
  require(memory_figure("RssShmem") - shared <= 256 << 10, "shared memory grew");
  require(memory_figure("RssAnon") - own <= 256 << 10, "private memory grew");
});

// Ranks describe each call in ways of their own, and must still agree on when a new communicator is served.
const Case new_communicators("new_communicators", [] {
  uint32_t seed = 0;
  for (int round = 0; round < 40; ++round) {
    MPI_Comm copy = make_comm("dup");
    MPI_Comm_free(&copy);
  }
  for (const Collective collective : chosen_collectives()) {
    for (const int count : {3, 4095, 4096}) {
      MPI_Comm made = make_comm(++seed % 2 == 0 ? "dup" : "reversed");
      for (int call = 0; call < 10; ++call) {
        run({.collective = collective,
             .comm = made,
             .count = count,
             .root = has_root(collective) ? call % ranks : 0,
             .in_place = call % 2 == 0 && has_root(collective) && !is_reduction(collective),
             .seed = seed,
             .as_one_element = rank % 2 == 0 && !is_reduction(collective)});
      }
      MPI_Comm_free(&made);
    }
  }
});

const Case most_communicators("most_communicators", [] {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  std::vector<MPI_Comm> held;
  for (MPI_Comm copy{}; held.size() < 5000 && MPI_Comm_dup(comm, &copy) == MPI_SUCCESS;)
    run({.collective = Collective::allreduce, .comm = held.emplace_back(copy)});
  if (rank == 0) std::printf("communicators %zu\n", held.size());
  for (MPI_Comm& copy : held) MPI_Comm_free(&copy);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
});

// Prints how often rank 0 gave up its processor.
const Case many_barriers("many_barriers", [] {
  constexpr int barriers = 10000;
  const auto switches = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
  };
  const int64_t before = switches();
  const int64_t rounds = number("rounds", barriers);
  for (int round = 0; round < rounds; ++round) MPI_Barrier(comm);
  if (rank == 0) std::printf("switches %ld\n", switches() - before);
});

// Callbacks on MPI_COMM_SELF run inside MPI_Finalize.
const Case in_finalize("in_finalize", [] {
  const auto callback = [](MPI_Comm, int, void*, void*) -> int {
    run({.collective = Collective::exscan}, Form::blocking);
    return MPI_SUCCESS;
  };
  int keyval = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &keyval, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, keyval, nullptr);
});

// Counts the pages that exist in colltool's segments.
const Case shared_bytes("shared_bytes", [] {
  int64_t bytes = 0;
  for (int file = 0; file < 1024; ++file) {
    const std::string path = "/proc/self/fd/" + std::to_string(file);
    std::string target(256, '\0');
    struct stat status {};
    if (readlink(path.c_str(), target.data(), target.size()) < 0 || stat(path.c_str(), &status) != 0)
      continue;
    if (!target.starts_with("/memfd:colltool") && !target.starts_with("/dev/shm/colltool")) continue;
    require((status.st_mode & 077) == 0, "others may open the segment");
    bytes += status.st_blocks * 512;
  }
  if (rank == 0) std::printf("shared_bytes %ld\n", bytes);
});

}  // namespace

MPI_Comm make_comm(const std::string& kind) {
  const MPI_Comm world = MPI_COMM_WORLD;
  int own = 0, size = 0;
  MPI_Comm_rank(world, &own);
  MPI_Comm_size(world, &size);
  MPI_Comm made = kind == "self" ? MPI_COMM_SELF : world;
  if (kind == "dup") {
    MPI_Comm_dup(world, &made);
  } else if (kind == "idup") {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(world, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (kind == "halves") {
    MPI_Comm_split(world, own % 2, own, &made);
  } else if (kind == "reversed") {
    MPI_Comm_split(world, 0, -own, &made);
  } else if (kind == "shared") {
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made);
  } else if (kind == "cart") {
    const int periodic = 1;
    MPI_Cart_create(world, 1, &size, &periodic, 1, &made);
  } else if (kind == "group") {
    MPI_Group group{};
    MPI_Comm_group(world, &group);
    MPI_Comm_create_group(world, group, 7, &made);
    MPI_Group_free(&group);
  } else if (kind != "world" && kind != "self") {
    made = listed_comm(kind, own);
  }
  return made;
}

void free_comm(MPI_Comm& made) {
  if (made != MPI_COMM_WORLD && made != MPI_COMM_SELF) MPI_Comm_free(&made);
}

int64_t memory_figure(const std::string& name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name + ":")) return std::stoll(line.substr(name.size() + 1)) << 10;
  }
  require(false, "the kernel does not give " + name);
  return 0;
}

}  // namespace conformance
