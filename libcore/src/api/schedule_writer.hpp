#pragma once

#include <colltool/plugin/direct.h>

#include <memory>

#include "mpi/datatypes.hpp"
#include "plan/assembler.hpp"
#include "plan/check/schedule.hpp"

namespace colltool::api {

// Some elements in the program's memory.
struct Data {
  // Throws MpiError for a bad argument.
  Data(const void* its_buffer, MPI_Count its_count, MPI_Datatype its_type);

  uint64_t bytes() const { return count * type.size; }
  // Of the first byte; 0 if there are gaps.
  int64_t address() const { return type.is_dense ? reinterpret_cast<intptr_t>(buffer) : 0; }

  const void* buffer;
  uint64_t count;
  mpi::TypeInfo type;
};

// Turns a user's steps into a plan. Data with gaps passes through scratch.
class ScheduleWriter {
 public:
  using Reducers = std::vector<std::shared_ptr<const colltool_reducer>>;

  // A peer of -1 is nobody.
  void send(const Data& from, int peer);
  void recv(const Data& to, int peer);
  void reduce(const Data& to, const Data& left, const Data& right,
              std::shared_ptr<const colltool_reducer> reducer);
  void copy(const Data& to, const Data& from);
  void barrier();

  const std::vector<plan::ScheduleStep>& written() const { return written_; }
  const Reducers& reducers() const { return reducers_; }
  plan::Plan plan() const;

 private:
  colltool_place place_for(const Data& data);
  colltool_place load(const Data& data);
  void store(const Data& data, colltool_place packed);
  int32_t keep(std::shared_ptr<const colltool_reducer> reducer);

  std::vector<plan::ScheduleStep> written_;
  std::vector<plan::Step> steps_;
  Reducers reducers_;
  uint64_t scratch_used_ = 0;  // in this round
  uint64_t scratch_bytes_ = 0;
};

}  // namespace colltool::api
