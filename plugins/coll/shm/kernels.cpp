#include "kernels.hpp"

#include <colltool/plugin.h>

#include <string>

namespace shm {
namespace {

constexpr const char* no_memory = "no shared memory is left";
const colltool_host* host_services = nullptr;

// The same on all ranks, so it uses the size only where all know it.
uint64_t automatic_chunk_bytes(const colltool_call& call, int ranks) {
  // Halving the chunks lets the two copies of a middling message overlap; smaller ones cost more than they
  // gain.
  return has_common_size(call.collective) && ranks <= 8 && call.bytes < 2 * bulk_bytes ? bulk_bytes / 2
                                                                                       : bulk_bytes;
}

}  // namespace

void set_host(const colltool_host* host) { host_services = host; }

const char* prepare_barrier(void* state) { return TeamState::at(state).barrier.map() ? nullptr : no_memory; }

const char* prepare_level_barrier(void* state) {
  return TeamState::at(state).levels().barrier.map() ? nullptr : no_memory;
}

const char* prepare_eager(void* state) {
  Run& run = TeamState::at(state).run;
  if (run.rank >= 2 && run.spare.empty()) run.spare.resize(bulk_bytes);
  return run.ring.map_slots() ? nullptr : no_memory;
}

const char* prepare_pipeline(void* state) {
  Run& run = TeamState::at(state).run;
  // It has no pages until a datatype with gaps comes.
  if (!run.stages) run.stages = std::make_unique_for_overwrite<std::byte[]>(3 * bulk_bytes);
  return prepare_eager(state) == nullptr && run.ring.map_bulk() ? nullptr : no_memory;
}

void sit_out(void* state) {
  Ring& ring = TeamState::at(state).run.ring;
  ring.enter_run();
  ring.leave_run();
}

void begin_pipeline(Run& run, const colltool_operands* operands, const int64_t* parameters) {
  const colltool_call& call = operands->call;
  run.operands = operands;
  run.staged_input = -1;
  run.cut_into(parameters[0] == 0 ? automatic_chunk_bytes(call, run.ranks)
                                  : std::max<uint64_t>(parameters[0], eager_bytes));
  const bool collects = call.collective == COLLTOOL_GATHER || call.collective == COLLTOOL_ALLGATHER ||
                        call.collective == COLLTOOL_ALLTOALL;
  run.copier.begin_run(static_cast<Stores>(parameters[1]), collects ? call.bytes * run.ranks : call.bytes);
}

void give_notice_of_refusal(const Run& run, int error) {
  if (run.rank != 0) return;
  const std::string cause = std::strerror(error);
  host_services->log(
      ("a single copy failed (" + cause + "), so long messages go through shared memory instead").c_str());
}

colltool_progress copy_within_one_rank(void* /*state*/, const colltool_operands* operands,
                                       const int64_t* /*parameters*/) {
  const colltool_call& call = operands->call;
  const bool has_result = call.collective != COLLTOOL_BARRIER && call.collective != COLLTOOL_BCAST &&
                          call.collective != COLLTOOL_EXSCAN;
  if (!has_result || call.in_place != 0) return COLLTOOL_DONE;
  const colltool_block from =
      call.send_blocks != nullptr ? call.send_blocks[0] : colltool_block{0, call.bytes};
  const colltool_block to = call.recv_blocks != nullptr ? call.recv_blocks[0] : colltool_block{0, call.bytes};
  if (from.bytes > to.bytes) return COLLTOOL_FAILED;
  if (from.bytes == 0) return COLLTOOL_DONE;
  std::memcpy(static_cast<std::byte*>(operands->recv) + to.offset,
              static_cast<const std::byte*>(operands->send) + from.offset, from.bytes);
  return COLLTOOL_DONE;
}

}  // namespace shm
