// The public functions that depend on the ABI. Each is one jump to the core's function of the same name.
#include <RTOp.h>
#include <colltool/colltool.h>
#include <dyn_psets.h>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/seq/size.hpp>
#include <tuple>

#include "base/installation.hpp"
#include "base/signatures.h"
#include "front/core.hpp"
#include "front/private_calls.h"

namespace {

template <typename Function>
struct Declared;

template <typename Returned, typename... Parameters>
struct Declared<Returned(Parameters...)> {
  using Result = Returned;
  template <size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

}  // namespace

#define COLLTOOL_PARAMETER(step, index, name) Declared<decltype(name)>::Parameter<index> given##index
#define COLLTOOL_FORWARD(name, arity)                                                       \
  Declared<decltype(name)>::Result name(BOOST_PP_ENUM(arity, COLLTOOL_PARAMETER, name)) {   \
    static std::atomic<void*> known{nullptr};                                               \
    void* target = known.load(std::memory_order_acquire);                                   \
    if (target == nullptr) [[unlikely]]                                                     \
      target = colltool::front::require_from_core(#name, known);                            \
    return reinterpret_cast<decltype(&(name))>(target)(BOOST_PP_ENUM_PARAMS(arity, given)); \
  }

#define COLLTOOL_LISTED(parameter) (parameter)
#define COLLTOOL_FORWARD_FORMS(ID, Name, name)                                                          \
  COLLTOOL_FORWARD(colltool_##name, BOOST_PP_SEQ_SIZE(COLLTOOL_PARAMETERS_##ID(COLLTOOL_LISTED)(comm))) \
  COLLTOOL_FORWARD(colltool_i##name,                                                                    \
                   BOOST_PP_SEQ_SIZE(COLLTOOL_PARAMETERS_##ID(COLLTOOL_LISTED)(comm)(request)))         \
  COLLTOOL_FORWARD(colltool_##name##_init,                                                              \
                   BOOST_PP_SEQ_SIZE(COLLTOOL_PARAMETERS_##ID(COLLTOOL_LISTED)(comm)(request)))
COLLTOOL_COLLECTIVES(COLLTOOL_FORWARD_FORMS)

COLLTOOL_FORWARD(colltool_init, 0)
COLLTOOL_FORWARD(colltool_comm_attach, 1)
COLLTOOL_FORWARD(colltool_comm_last_choice, 3)
COLLTOOL_FORWARD(colltool_comm_set_driver, 2)
COLLTOOL_FORWARD(colltool_comm_split, 4)
COLLTOOL_FORWARD(colltool_split_explanation, 0)
COLLTOOL_FORWARD(colltool_op_create, 3)
COLLTOOL_FORWARD(colltool_op_free, 1)

COLLTOOL_FORWARD(colltool_test, 2)
COLLTOOL_FORWARD(colltool_wait, 1)
COLLTOOL_FORWARD(colltool_waitall, 2)
COLLTOOL_FORWARD(colltool_start, 1)
COLLTOOL_FORWARD(colltool_startall, 2)
COLLTOOL_FORWARD(colltool_request_free, 1)
COLLTOOL_FORWARD(colltool_request_to_mpi, 2)

COLLTOOL_FORWARD(colltool_rules_load, 2)
COLLTOOL_FORWARD(colltool_rules_dump, 2)
COLLTOOL_FORWARD(colltool_rules_free, 1)

COLLTOOL_FORWARD(colltool_schedule_create, 2)
COLLTOOL_FORWARD(colltool_schedule_free, 1)
COLLTOOL_FORWARD(colltool_schedule_send, 5)
COLLTOOL_FORWARD(colltool_schedule_recv, 5)
COLLTOOL_FORWARD(colltool_schedule_op, 7)
COLLTOOL_FORWARD(colltool_schedule_copy, 7)
COLLTOOL_FORWARD(colltool_schedule_barrier, 1)
COLLTOOL_FORWARD(colltool_schedule_verify, 2)
COLLTOOL_FORWARD(colltool_schedule_init, 2)

COLLTOOL_FORWARD(dyn_pset_init, 7)
COLLTOOL_FORWARD(dyn_pset_adapt, 3)
COLLTOOL_FORWARD(dyn_pset_adapt_nb, 3)
COLLTOOL_FORWARD(dyn_pset_set_info, 2)
COLLTOOL_FORWARD(dyn_pset_config, 3)
COLLTOOL_FORWARD(dyn_pset_set_output, 2)
COLLTOOL_FORWARD(dyn_pset_finalize, 2)
COLLTOOL_FORWARD(dyn_pset_block, 4)
COLLTOOL_FORWARD(dyn_pset_redistribute, 5)

COLLTOOL_FORWARD(RTOp_MPI_type_signature, 7)
COLLTOOL_FORWARD(colltool_private_allreduce, 6)
COLLTOOL_FORWARD(colltool_private_rank, 3)

// A program that knows nothing of colltool goes on without it.
void* colltool_private_resolve(const char* name, void* following) {
  std::atomic<void*> unkept{nullptr};
  void* resolve = colltool::front::find_in_core("colltool_private_resolve", unkept);
  return resolve != nullptr ? reinterpret_cast<decltype(&colltool_private_resolve)>(resolve)(name, following)
                            : following;
}

const char* colltool_version() { return colltool::version(); }
