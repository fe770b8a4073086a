// Every form of every collective through <colltool/colltool.hpp>, on two ranks.
#include <array>
#include <colltool/colltool.hpp>
#include <cstdio>
#include <cstring>
#include <vector>

namespace {

using Ints = std::vector<int>;
using colltool::in_place;

static_assert(std::is_convertible_v<const Ints&, colltool::Input>);
static_assert(std::is_convertible_v<std::span<double>, colltool::Output>);
static_assert(std::is_convertible_v<double (&)[3], colltool::Output>);
static_assert(!std::is_convertible_v<const Ints&, colltool::Output>);
static_assert(!std::is_convertible_v<Ints, colltool::Input>, "a temporary would dangle");
static_assert(!std::is_convertible_v<std::vector<Ints>&, colltool::Input>);
static_assert(!std::is_convertible_v<int*&, colltool::Input>);
static_assert(!std::is_copy_constructible_v<colltool::Request>);

int rank = 0, forms = 0, failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) ++failures, std::printf("rank %d: %s\n", rank, what);
}

// `recv` starts as `before`; the two lists are what each rank must end with.
template <typename Call>
void try_form(const char* name, Ints& recv, const Ints& before, const std::array<Ints, 2>& after, Call call) {
  std::copy(before.begin(), before.end(), recv.begin());
  call();
  expect(std::equal(after[rank].begin(), after[rank].end(), recv.begin()), name);
}

#define TRY(name, before, after, ...)                                                         \
  {                                                                                           \
    Ints recv = before;                                                                       \
    try_form(#name, recv, before, after, [&] { colltool::name(__VA_ARGS__); });               \
    try_form("i" #name, recv, before, after, [&] { colltool::i##name(__VA_ARGS__).wait(); }); \
    colltool::Request request = colltool::name##_init(__VA_ARGS__);                           \
    for (int round = 0; round < 2; ++round)                                                   \
      try_form(#name "_init", recv, before, after, [&] { request.start(), request.wait(); }); \
    forms += 3;                                                                               \
  }

std::array<Ints, 2> each(const Ints& first, const Ints& second) { return {first, second}; }
std::array<Ints, 2> both(const Ints& values) { return {values, values}; }

void try_regular(MPI_Comm comm) {
  const Ints send = {10 * rank + 1, 10 * rank + 2}, one(1), two(2), four(4), none;
  TRY(barrier, none, both({}), comm)
  TRY(bcast, send, both({11, 12}), recv, 1, comm)
  TRY(reduce, rank == 1 ? two : none, each({}, {12, 14}), send, recv, MPI_SUM, 1, comm)
  TRY(allreduce, two, both({12, 14}), send, recv, MPI_SUM, comm)
  TRY(scan, two, each({1, 2}, {12, 14}), send, recv, MPI_SUM, comm)
  TRY(exscan, rank == 0 ? none : two, each({}, {1, 2}), send, recv, MPI_SUM, comm)
  TRY(reduce_scatter_block, one, each({12}, {14}), send, recv, MPI_SUM, comm)
  TRY(gather, rank == 1 ? four : none, each({}, {1, 2, 11, 12}), send, recv, 1, comm)
  TRY(scatter, one, each({11}, {12}), send, recv, 1, comm)
  TRY(allgather, four, both({1, 2, 11, 12}), send, recv, comm)
  TRY(alltoall, two, each({1, 11}, {2, 12}), send, recv, comm)
}

void try_irregular(MPI_Comm comm) {
  const Ints send = {10 * rank + 1, 10 * rank + 2, 10 * rank + 3}, own(rank + 1), three(3), two(2);
  const std::array<MPI_Count, 2> counts = {1, 2}, ones = {1, 1};
  const std::array<MPI_Aint, 2> offsets = {2, 0}, swapped = {1, 0}, bytes = {0, 2 * sizeof(int)},
                                swapped_bytes = {sizeof(int), 0};
  const std::array<MPI_Datatype, 2> types = {MPI_INT, MPI_INT};
  const colltool::Blocks blocks{counts, offsets}, ends{ones, offsets}, reversed{ones, swapped};
  const colltool::TypedBlocks typed{ones, bytes, types}, typed_reversed{ones, swapped_bytes, types};
  const auto part = std::span(send).first(rank + 1);
  TRY(reduce_scatter, own, each({12}, {14, 16}), send, recv, counts, MPI_SUM, comm)
  TRY(gatherv, three, each({11, 12, 1}, {}), part, recv, rank == 0 ? blocks : colltool::Blocks(), 0, comm)
  TRY(scatterv, own, each({3}, {1, 2}), send, blocks, recv, 0, comm)
  TRY(allgatherv, three, both({11, 12, 1}), part, recv, blocks, comm)
  TRY(alltoallv, two, each({13, 3}, {11, 1}), send, ends, recv, reversed, comm)
  TRY(alltoallw, two, each({11, 1}, {13, 3}), send.data(), typed, recv.data(), typed_reversed, comm)
}

void try_in_place_and_types(MPI_Comm comm) {
  std::complex<double> sum(rank + 1, 1);
  colltool::allreduce(in_place, sum, MPI_SUM, comm);
  expect(sum == std::complex<double>(3, 2), "one value in place");
  std::array<long, 2> values = {10L * rank, 10L * rank + 1};
  colltool::alltoall(in_place, values, comm);
  expect(values == std::array<long, 2>{rank, 10L + rank}, "alltoall in place");
  colltool::allgather(in_place, values, comm);
  expect(values == std::array<long, 2>{0, 11}, "allgather in place");
  colltool::reduce_scatter_block(in_place, values, MPI_SUM, comm);
  expect(values[0] == 22L * rank, "reduce_scatter_block in place");
  int prefix = rank + 5;
  colltool::exscan(in_place, prefix, MPI_SUM, comm);
  expect(rank == 0 || prefix == 5, "exscan in place");
  Ints gathered = {rank, -1};
  rank == 0 ? colltool::gather(in_place, gathered, 0, comm) : colltool::gather(gathered[0], {}, 0, comm);
  expect(rank == 1 || gathered == Ints{0, 1}, "gather in place");
  const std::array<MPI_Count, 2> ones = {1, 1};
  const std::array<MPI_Aint, 2> offsets = {0, 1};
  Ints swapped = {rank, rank};
  colltool::alltoallv(in_place, {}, swapped, {ones, offsets}, comm);
  expect(swapped == Ints{0, 1}, "alltoallv in place");
  std::array<int, 4> quad{};
  colltool::allgather(swapped, {quad.data(), 2, MPI_2INT}, comm);
  expect(quad == std::array{0, 1, 0, 1}, "two types of the same bytes");
  std::array<int, 2> pair = {5 - rank, rank};
  colltool::allreduce(in_place, {pair.data(), 1, MPI_2INT}, MPI_MINLOC, comm);
  expect(pair == std::array{4, 1}, "a given datatype");
}

// The host MPI is stricter about a null pointer.
void try_empty_prefix_on_host() {
  Ints prefix(rank);
  const int own = 7;
  colltool::exscan(own, prefix, MPI_SUM, MPI_COMM_WORLD);
  expect(prefix == Ints(rank, 7), "exscan by the host");
}

void try_ownership(MPI_Comm comm) {
  int first = rank + 1, second = rank + 2;
  {
    colltool::Request request = colltool::iallreduce(in_place, first, MPI_SUM, comm);
    request = colltool::iallreduce(in_place, second, MPI_SUM, comm);
    expect(first == 3, "assignment waits");
  }
  expect(second == 5, "destruction waits");
  colltool::Request request = colltool::ibarrier(comm);
  while (!request.test()) {
  }
  const char *component = "", *algorithm = "";
  colltool::check(colltool_comm_last_choice(comm, &component, &algorithm));
  expect(std::strcmp(component, "native") != 0, "colltool serves the calls");
}

template <typename Call>
void expect_refusal(int error_class, const char* text, Call call) {
  try {
    call();
    expect(false, text);
  } catch (const colltool::Exception& error) {
    int found = 0;
    MPI_Error_class(error.code(), &found);
    expect(found == error_class && std::strstr(error.what(), text) != nullptr, error.what());
  }
}

void try_refusals(MPI_Comm comm) {
  Ints two(2), three(3);
  std::array<float, 2> floats{};
  const std::array<MPI_Count, 2> counts = {2, 2};
  const std::array<MPI_Aint, 2> offsets = {0, 2};
  expect_refusal(MPI_ERR_COUNT, "allreduce: a buffer has 2 elements and needs 3",
                 [&] { colltool::allreduce(three, two, MPI_SUM, comm); });
  expect_refusal(MPI_ERR_TYPE, "one type", [&] { colltool::scan(floats, two, MPI_SUM, comm); });
  expect_refusal(MPI_ERR_COUNT, "3 elements do not divide among 2",
                 [&] { colltool::allgather(two, three, comm); });
  expect_refusal(MPI_ERR_COUNT, "rank 1 lies outside", [&] {
    colltool::allgatherv(two, three, {counts, offsets}, comm);
  });
  expect_refusal(MPI_ERR_COUNT, "0 entries for 2 ranks", [&] { colltool::allgatherv(two, three, {}, comm); });
  Ints four(4);
  std::array<double, 2> doubles{};
  expect_refusal(MPI_ERR_COUNT, "has 16 bytes and needs 8",
                 [&] { colltool::allgather(doubles, four, comm); });
  expect_refusal(MPI_ERR_COUNT, "has 3 elements and needs 2", [&] {
    colltool::allgatherv(three, four, {counts, offsets}, comm);
  });
  expect_refusal(MPI_ERR_COUNT, "has 0 bytes and needs 8", [&] {
    colltool::scatterv(four, {counts, offsets}, {}, rank, comm);
  });
  expect_refusal(MPI_ERR_COUNT, "has 2 elements and needs 3",
                 [&] { colltool::exscan(three, two, MPI_SUM, comm); });
  expect_refusal(MPI_ERR_BUFFER, "only the root",
                 [&] { colltool::reduce(in_place, two, MPI_SUM, 1 - rank, comm); });
  expect_refusal(MPI_ERR_BUFFER, "only the root", [&] { colltool::scatter({}, in_place, 1 - rank, comm); });
  expect_refusal(MPI_ERR_BUFFER, "allows no in_place", [&] { colltool::allgather(two, in_place, comm); });
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  expect_refusal(MPI_ERR_ROOT, "root", [&] { colltool::bcast(two, 7, comm); });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try_empty_prefix_on_host();
  colltool::init();
  for (auto* part : {try_regular, try_irregular, try_in_place_and_types, try_ownership, try_refusals})
    part(MPI_COMM_WORLD);
  const colltool::Request outlives_mpi = colltool::barrier_init(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d forms, %d failures\n", forms, failures);
  MPI_Finalize();
  return failures;
}
