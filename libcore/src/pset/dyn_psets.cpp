// The C interface.
#include <dyn_psets.h>
#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "pset/blocks.hpp"
#include "pset/life.hpp"
#include "pset/session.hpp"
#include "pset/trace.hpp"

namespace colltool::pset {
namespace {

// Keys and values in turn.
Message entries_of(MPI_Info info) {
  Message entries;
  int count = 0;
  if (info != MPI_INFO_NULL) mpi::check(mpi::host.Info_get_nkeys(info, &count), "reading the info");
  if (count > 256) throw Error("the info has more than 256 keys");
  for (int index = 0; index < count; ++index) {
    char key[MPI_MAX_INFO_KEY + 1] = {}, value[MPI_MAX_INFO_VAL + 1] = {};
    int is_there = 0;
    mpi::host.Info_get_nthkey(info, index, key);
    mpi::host.Info_get(info, key, MPI_MAX_INFO_VAL, value, &is_there);
    entries.insert(entries.end(), {key, value});
  }
  return entries;
}

// A UsageError becomes MPI_ERR_ARG.
template <typename Action>
int guarded(const char* function, const dyn_pset_state_t* state, const Action& action) {
  try {
    if (state == nullptr) throw UsageError("the state is NULL; check what dyn_pset_init returns");
    return action(*static_cast<Session*>(state->dyn_pset_data));
  } catch (const std::exception& error) {
    notice(fmt::format("{}: {}", function, error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? MPI_ERR_ARG : MPI_ERR_OTHER;
  }
}

void refuse_within_callback(const Session& session) {
  if (session.handover() != nullptr) throw UsageError("a callback may not call it");
}

int adapt(const char* function, dyn_pset_state_t* state, bool waits, int* terminate, int* reconfigured) {
  bool has_changed = false;
  const int code = guarded(function, state, [&](Session& session) {
    refuse_within_callback(session);
    if (session.has_left())
      throw UsageError("this process has been removed, and should call dyn_pset_finalize");
    return session.adapt(waits, has_changed);
  });
  if (terminate != nullptr) *terminate = state != nullptr && state->mpirank < 0 ? 1 : 0;
  if (reconfigured != nullptr) *reconfigured = has_changed ? 1 : 0;
  return code;
}

}  // namespace
}  // namespace colltool::pset

using colltool::UsageError;
using colltool::pset::Session;
namespace pset = colltool::pset;

dyn_pset_state_t* dyn_pset_init(const char* initial_pset, void* user_pointer, MPI_Info info,
                                dyn_psets_expand_send_func_t exp_send, dyn_psets_expand_recv_func_t exp_recv,
                                dyn_psets_shrink_send_func_t shr_send,
                                dyn_psets_shrink_recv_func_t shr_recv) {
  try {
    const std::string name = initial_pset != nullptr ? initial_pset : "mpi://WORLD";
    if (colltool::to_lower(name) != "mpi://world")
      throw UsageError(fmt::format("there is no set '{}'; give \"mpi://WORLD\"", colltool::printable(name)));
    if (pset::standing() == pset::Standing::over) return nullptr;
    pset::begin_life();
    auto session = std::make_unique<Session>(user_pointer,
                                             pset::Callbacks{exp_send, exp_recv, shr_send, shr_recv}, name);
    if (session->start(pset::entries_of(info), pset::standing() == pset::Standing::away)) {
      pset::note_membership(session->link());
      return &session.release()->state;
    }
    pset::trace(pset::Verbosity::changes, "will not join");
    session->finish();
    pset::end_life(session->link(), false);
  } catch (const std::exception& error) {
    // NULL would pass for a cancelled expansion, and the job for a success.
    colltool::notice(fmt::format("dyn_pset_init: {}", error.what()));
    std::fflush(nullptr);
    _exit(1);
  }
  return nullptr;
}

int dyn_pset_adapt(dyn_pset_state_t* state, int* terminate, int* reconfigured) {
  return pset::adapt(__func__, state, true, terminate, reconfigured);
}

int dyn_pset_adapt_nb(dyn_pset_state_t* state, int* terminate, int* reconfigured) {
  return pset::adapt(__func__, state, false, terminate, reconfigured);
}

int dyn_pset_set_info(dyn_pset_state_t* state, MPI_Info info) {
  return pset::guarded(__func__, state, [&](Session& session) {
    session.set_info(pset::entries_of(info));
    return MPI_SUCCESS;
  });
}

int dyn_pset_config(dyn_pset_state_t* state, const char* config_param, void* value) {
  return pset::guarded(__func__, state, [&](Session& session) {
    const std::string_view name = config_param != nullptr ? config_param : "";
    if (name != "garbage_collection" && name != "col_update")
      throw UsageError(
          fmt::format("'{}' is neither garbage_collection nor col_update", colltool::printable(name)));
    if (value == nullptr) throw UsageError("the value must point to a bool");
    (name == "col_update" ? session.updates_at_once : session.collects_garbage) =
        *static_cast<const char*>(value) != 0;
    return MPI_SUCCESS;
  });
}

void dyn_pset_set_output(char* filename, int verbosity_level) { pset::set_trace(filename, verbosity_level); }

int dyn_pset_finalize(dyn_pset_state_t** state, char* final_pset) {
  return pset::guarded(__func__, state != nullptr ? *state : nullptr, [&](Session& session) {
    pset::refuse_within_callback(session);
    const std::unique_ptr<Session> owner(&session);
    *state = nullptr;
    if (final_pset != nullptr)
      std::snprintf(final_pset, MPI_MAX_PSET_NAME_LEN, "%s", session.pset_name().c_str());
    int has_ended = 0;
    colltool::mpi::host.Finalized(&has_ended);
    const bool may_return = session.has_left() && has_ended == 0;
    if (has_ended == 0) session.finish();
    pset::end_life(session.link(), may_return);
    return MPI_SUCCESS;
  });
}

int dyn_pset_block(const dyn_pset_state_t* state, MPI_Count total, MPI_Count* first, MPI_Count* count) {
  return pset::guarded(__func__, state, [&](const Session& session) {
    if (total < 0) throw UsageError("the total is negative");
    const pset::Block block = pset::own_block(session, total);
    if (first != nullptr) *first = block.first;
    if (count != nullptr) *count = block.count;
    return MPI_SUCCESS;
  });
}

int dyn_pset_redistribute(const dyn_pset_state_t* state, const void* old_block, void* new_block,
                          MPI_Count total, MPI_Datatype type) {
  return pset::guarded(__func__, state, [&](const Session& session) {
    if (session.handover() == nullptr) throw UsageError("only the callbacks may call it");
    return pset::redistribute(session, old_block, new_block, total, type);
  });
}
