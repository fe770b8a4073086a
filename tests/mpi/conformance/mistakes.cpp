// Mistakes that a program survives on the plain MPI.
#include <stdexcept>
#include <thread>

#include "call.hpp"

namespace conformance {
namespace {

class WithHandler {
 public:
  explicit WithHandler(MPI_Errhandler handler) { MPI_Comm_set_errhandler(comm, handler); }
  ~WithHandler() { MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL); }
};

int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

void check_all_are_in_step() {
  for (Collective collective : {Collective::bcast, Collective::gather, Collective::allreduce})
    run({.collective = collective, .comm = comm, .count = 20000, .root = ranks - 1});
}

// NOLINTNEXTLINE(cert-dcl50-cpp,readability-non-const-parameter): the signature is MPI's.
void throw_class(MPI_Comm*, int* code, ...) { throw std::runtime_error(std::to_string(class_of(*code))); }

const Case throwing_handler("throwing_handler", [] {
  MPI_Errhandler handler{};
  MPI_Comm_create_errhandler(throw_class, &handler);
  const WithHandler throwing(handler);
  MPI_Errhandler_free(&handler);
  const auto thrown_by = [](Call&& call, void (*spoil)(Call&)) {
    try {
      spoil(call);
      call.try_start();
    } catch (const std::runtime_error& error) {
      return std::stoi(error.what());
    }
    return static_cast<int>(MPI_SUCCESS);
  };
  const Spec bcast{.collective = Collective::bcast, .comm = comm, .count = 4};
  require(thrown_by(Call(bcast), [](Call& call) { call.spec.root = ranks; }) == MPI_ERR_ROOT,
          "a bad root was not thrown");
  if (chosen_form() == Form::blocking || chosen_form() == Form::api_blocking) {
    const int thrown = thrown_by(Call(bcast), [](Call& call) { call.recv.count -= rank == 1 ? 1 : 0; });
    require(thrown == (rank == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS), "a truncation was not thrown");
  }
  check_all_are_in_step();
});

// The last rank has too little room. In the shortest case, it takes another algorithm than the rest.
const Case short_receiver("short_receiver", [] {
  const WithHandler returning(MPI_ERRORS_RETURN);
  const bool is_short = rank == ranks - 1;
  std::vector<char> data(number("bytes", 3'000'000));
  for (const size_t room : {data.size() - 1, data.size() / 2, size_t{8}}) {
    const int code =
        MPI_Bcast(data.data(), static_cast<int>(is_short ? room : data.size()), MPI_CHAR, 0, comm);
    require(class_of(code) == (is_short ? MPI_ERR_TRUNCATE : MPI_SUCCESS), "the bcast gave the wrong code");
    check_all_are_in_step();
  }
});

// Rank 0 comes late, so that one test finds both its send and its receive ended.
const Case short_in_an_exchange("short_in_an_exchange", [] {
  const WithHandler returning(MPI_ERRORS_RETURN);
  std::vector<int> own(4), sums(4);
  MPI_Barrier(comm);
  if (rank == 0) std::this_thread::sleep_for(std::chrono::milliseconds(30));
  const int code = MPI_Allreduce(own.data(), sums.data(), rank == 0 ? 2 : 4, MPI_INT, MPI_SUM, comm);
  require(rank != 0 || class_of(code) == MPI_ERR_TRUNCATE, "the allreduce gave the wrong code");
  check_all_are_in_step();
});

const Case refused_at_the_root("refused_at_the_root", [] {
  const WithHandler returning(MPI_ERRORS_RETURN);
  std::vector<int> own(100'000), all(own.size() * ranks);
  for (const int count : {1, static_cast<int>(own.size())}) {
    int code = MPI_Gather(own.data(), count, MPI_INT, all.data(), rank == 0 ? -1 : count, MPI_INT, 0, comm);
    require(class_of(code) == (rank == 0 ? MPI_ERR_COUNT : MPI_SUCCESS),
            "a negative count gave the wrong code");
    check_all_are_in_step();
    code = MPI_Gather(all.data(), count, MPI_INT, all.data(), count, MPI_INT, 0, comm);
    require(class_of(code) == (rank == 0 && !is_open_mpi ? MPI_ERR_BUFFER : MPI_SUCCESS),
            "one buffer twice gave the wrong code");
    check_all_are_in_step();
  }
});

}  // namespace
}  // namespace conformance
