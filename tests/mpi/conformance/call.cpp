#include "call.hpp"

#include <algorithm>

namespace conformance {

Form chosen_form() {
  const std::string names[] = {"blocking",        "nonblocking", "init",      "api_blocking",
                               "api_nonblocking", "traded",      "persistent"};
  const auto* found = std::find(std::begin(names), std::end(names), option("form", "blocking"));
  require(found != std::end(names), "there is no such form");
  return static_cast<Form>(found - names);
}

static Spec as_options_allow(Spec spec, Form form) {
  const bool is_alltoall = spec.collective == Collective::alltoall ||
                           spec.collective == Collective::alltoallv ||
                           spec.collective == Collective::alltoallw;
  // Open MPI 4.1 fails to make some persistent alltoalls in place.
  if (option("in_place") == "no" || (is_open_mpi && form == Form::init && is_alltoall)) spec.in_place = false;
  // MPICH 5.0 can loop for ever in making one whose ranks have different types.
  if (form == Form::init && spec.collective == Collective::allgatherv) {
    spec.send_layout = spec.recv_layout = Layout::plain;
    spec.as_one_element = false;
  }
  return spec;
}

Call::Call(const Spec& given, Form given_form)
    : Trial(as_options_allow(given, given_form)), form(given_form) {
  owns_operation_ = is_reduction(spec.collective) && function() != nullptr;
  if (owns_operation_ && form >= Form::api_blocking) {
    create_api_operation(*this);
  } else if (owns_operation_) {
    MPI_Op_create(function(), spec.element != Element::matrix, &op);
  }
  if (form == Form::persistent) prepare_api(*this);
  if (form == Form::init) check(init_mpi() == MPI_SUCCESS, "making the request failed");
}

Call::~Call() {
  if (form == Form::init && request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  if (api_request != nullptr) free_api_request(*this);
  free_operation();
}

void Call::free_operation() {
  if (!owns_operation_) return;
  owns_operation_ = false;
  form >= Form::api_blocking ? free_api_operation(*this) : void(MPI_Op_free(&op));
}

int Call::call_mpi() {
  const int root = spec.root;
  const bool blocks = form == Form::blocking;
#define CONFORMANCE_CALL(Blocking, Nonblocking, name, ...) \
  case Collective::name:                                   \
    return blocks ? Blocking(__VA_ARGS__, spec.comm) : Nonblocking(__VA_ARGS__, spec.comm, &request);
#define CONFORMANCE_NARROW(Name, name, ...) CONFORMANCE_CALL(MPI_##Name, MPI_I##name, name, __VA_ARGS__)
#define CONFORMANCE_WIDE(Name, name, ...) CONFORMANCE_CALL(MPI_##Name##_c, MPI_I##name##_c, name, __VA_ARGS__)
#if MPI_VERSION >= 4
  switch (spec.is_wide ? spec.collective : Collective::barrier) {
    CONFORMANCE_CALLS(CONFORMANCE_WIDE, counts, displacements)
    case Collective::barrier: break;
  }
#endif
  switch (spec.collective) {
    CONFORMANCE_CALLS(CONFORMANCE_NARROW, narrow_counts, narrow_displacements)
    case Collective::barrier: break;
  }
  return blocks ? MPI_Barrier(spec.comm) : MPI_Ibarrier(spec.comm, &request);
}

int Call::init_mpi() {
  const int root = spec.root;
#define CONFORMANCE_NARROW_INIT(Name, name, ...) \
  case Collective::name: return CONFORMANCE_INIT(Name)(__VA_ARGS__, spec.comm, MPI_INFO_NULL, &request);
#define CONFORMANCE_WIDE_INIT(Name, name, ...) \
  case Collective::name: return MPI_##Name##_init_c(__VA_ARGS__, spec.comm, MPI_INFO_NULL, &request);
#if MPI_VERSION >= 4
  switch (spec.is_wide ? spec.collective : Collective::barrier) {
    CONFORMANCE_CALLS(CONFORMANCE_WIDE_INIT, counts, displacements)
    case Collective::barrier: break;
  }
#endif
  switch (spec.collective) {
    CONFORMANCE_CALLS(CONFORMANCE_NARROW_INIT, narrow_counts, narrow_displacements)
    case Collective::barrier: break;
  }
  return CONFORMANCE_INIT(Barrier)(spec.comm, MPI_INFO_NULL, &request);
}

int Call::try_start() {
  return form >= Form::api_blocking ? call_api(*this) : form == Form::init ? MPI_Start(&request) : call_mpi();
}

void Call::finish() {
  if (request != MPI_REQUEST_NULL)
    check(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS, "MPI_Wait failed");
  if (api_request != nullptr) check(wait_api(*this) == MPI_SUCCESS, "colltool_wait failed");
  const std::string wrong = mistake();
  check(wrong.empty(), wrong);
}

void Call::check(bool holds, const std::string& what) const {
  if (!holds)
    require(false, description() + ", form " + std::to_string(static_cast<int>(form)) + ": " + what);
}

void run(const Spec& spec, Form form) {
  Call call(spec, form);
  call.start();
  call.finish();
  if (form != Form::persistent && form != Form::init) return;
  call.refill(spec.seed + 1);
  call.start();
  call.finish();
}

// The option `types` is "all", "forward" for those that the host MPI handles too, or "plain". The option
// operations=predefined rules out users' operations.
Spec varied(Collective collective, MPI_Comm on, int64_t bytes, uint32_t seed, bool may_have_user_operation) {
  int own_rank = 0, size = 0;
  MPI_Comm_rank(on, &own_rank);
  MPI_Comm_size(on, &size);
  uint32_t common = seed, own = mix(seed, own_rank + 1000);
  const auto draw = [](uint32_t& state, uint32_t choices) { return (state = mix(state, 1)) % choices; };
  Spec spec{.collective = collective, .comm = on, .seed = seed};
  spec.root = has_root(collective) ? static_cast<int>(draw(common, size)) : 0;
  spec.in_place = draw(common, 2) == 1;
  const bool allows_user =
      !is_reduction(collective) || (may_have_user_operation && option("operations") != "predefined");
  spec.element = bytes % 4 != 0                        ? Element::byte
                 : allows_user && draw(common, 3) == 0 ? Element::matrix
                                                       : Element::word;
  spec.count = spec.element == Element::byte   ? bytes
               : spec.element == Element::word ? bytes / 4
                                               : (bytes + 15) / 16;
  spec.has_user_sum =
      is_reduction(collective) && allows_user && spec.element == Element::word && draw(common, 2) == 1;
  spec.is_wide = draw(own, 2) == 1;
  const std::string types = option("types", "all");
  if (types == "plain" || (is_reduction(collective) && spec.element != Element::matrix && !spec.has_user_sum))
    return spec;
  const uint32_t layouts = types == "all" ? 4 : 2;
  spec.send_layout = static_cast<Layout>(draw(own, layouts));
  spec.recv_layout = static_cast<Layout>(draw(own, layouts));
  spec.as_one_element = draw(own, 3) == 0 && (types == "all" || spec.count != 0);
  return spec;
}

}  // namespace conformance
