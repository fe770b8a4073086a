// The plain MPI program refuses whatever needs the C API.
#include "call.hpp"

namespace conformance {
namespace {

int refuse() {
  require(false, "this needs the program conformance_api");
  return MPI_ERR_OTHER;
}

}  // namespace

bool has_api() { return false; }
void start_api() {}
void set_driver(MPI_Comm /*on*/, const std::string& /*name*/) { refuse(); }
void create_api_operation(Call& /*call*/) { refuse(); }
void free_api_operation(Call& /*call*/) { refuse(); }
void prepare_api(Call& /*call*/) { refuse(); }
int call_api(Call& /*call*/) { return refuse(); }
int wait_api(Call& /*call*/) { return refuse(); }
void free_api_request(Call& /*call*/) { refuse(); }

}  // namespace conformance
