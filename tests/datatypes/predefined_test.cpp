#include <doctest/doctest.h>

#include <memory>

#include "datatypes/one_process.hpp"

namespace colltool::mpi {
namespace {

using reduce::Element;
using reduce::Operation;

TEST_CASE_FIXTURE(OneProcess, "predefined handles lead to their kernels and back") {
  const TypeInfo* type = predefined.find(MPI_UINT32_T);
  REQUIRE(type != nullptr);
  CHECK(type == inspect_type(MPI_UINT32_T));
  CHECK(predefined.kernel(MPI_SUM, *type) == reduce::find_kernel(Operation::sum, Element::uint32));
  CHECK(predefined.kernel(MPI_BXOR, *type) == reduce::find_kernel(Operation::bit_xor, Element::uint32));
  CHECK(predefined.kernel(MPI_MAXLOC, *type) == nullptr);
  CHECK(predefined.kernel(MPI_REPLACE, *type) == nullptr);
  CHECK(predefined.kernel(MPI_SUM, *predefined.find(MPI_WCHAR)) == nullptr);
  CHECK(predefined.find(MPI_DATATYPE_NULL) == nullptr);
  CHECK(predefined.find(MPI_Datatype{}) == nullptr);

  MPI_Op op{};
  MPI_Datatype handle{};
  REQUIRE(predefined.find_handles(predefined.kernel(MPI_SUM, *type), 4, op, handle));
  CHECK(op == MPI_SUM);
  CHECK(handle == MPI_UNSIGNED);
  CHECK_FALSE(predefined.find_handles(predefined.kernel(MPI_SUM, *type), 8, op, handle));
}

TEST_CASE_FIXTURE(OneProcess,
                  "types that the host refuses or leaves empty are skipped, with no handler called") {
  static const auto is_refused = [](MPI_Datatype type) { return type == MPI_REAL || type == MPI_2INTEGER; };
  static int fatal_errors = 0;
  const Host real_host = host;
  host.Type_size_x = [](MPI_Datatype type, MPI_Count* size) {
    fatal_errors += is_refused(type) ? 1 : 0;
    *size = 0;
    return type == MPI_LOGICAL ? MPI_SUCCESS : PMPI_Type_size_x(type, size);
  };
  host.Pack_size = [](int count, MPI_Datatype type, MPI_Comm comm, int* size) -> int {
    *size = 0;
    if (type == MPI_LOGICAL) return MPI_SUCCESS;
    if (!is_refused(type)) return PMPI_Pack_size(count, type, comm, size);
    PMPI_Comm_call_errhandler(comm, MPI_ERR_TYPE);
    return MPI_ERR_TYPE;
  };
  const auto without_fortran = std::make_unique<Predefined>();
  without_fortran->learn();
  host = real_host;

  CHECK(fatal_errors == 0);
  for (MPI_Datatype type : {MPI_REAL, MPI_2INTEGER, MPI_LOGICAL})
    CHECK(without_fortran->find(type) == nullptr);
  for (MPI_Datatype type : {MPI_FLOAT, MPI_2INT, MPI_BYTE, MPI_LONG_DOUBLE_INT}) {
    REQUIRE(without_fortran->find(type) != nullptr);
    CHECK(without_fortran->find(type)->type == type);
  }
}

}  // namespace
}  // namespace colltool::mpi
