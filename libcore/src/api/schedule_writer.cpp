#include "api/schedule_writer.hpp"

#include <fmt/format.h>

#include <optional>

#include "mpi/errors.hpp"
#include "mpi/packing.hpp"

namespace colltool::api {
namespace {

using plan::StepKind;

// Plans know only packed bytes, so packing and unpacking pose as operations: a reduce step whose result or
// operands are the packed form of data that the step itself does not name.
class Conversion : public colltool_reducer {
 public:
  Conversion(const Data& data, bool packs) : colltool_reducer{packs ? pack_to : unpack_from}, data_(data) {
    if (!data.type.is_predefined) data_.type.type = hold_.emplace(data.type.type).duplicate();
  }

 private:
  template <typename Work>
  static void convert(const colltool_reducer* self, Work work) noexcept {
    try {
      work(static_cast<const Conversion*>(self)->data_);
    } catch (...) {  // An operation cannot return an error, and must not leave garbage.
      mpi::host.Abort(MPI_COMM_WORLD, mpi::code_of_exception());
    }
  }

  static void pack_to(const colltool_reducer* self, void* packed, const void*, const void*, size_t) {
    convert(self, [&](const Data& data) {
      mpi::pack(data.buffer, data.count, data.type, static_cast<std::byte*>(packed));
    });
  }

  static void unpack_from(const colltool_reducer* self, void* packed, const void*, const void*, size_t) {
    convert(self, [&](const Data& data) {
      mpi::unpack(static_cast<const std::byte*>(packed), const_cast<void*>(data.buffer), data.count,
                  data.type);
    });
  }

  Data data_;
  std::optional<mpi::TypeHold> hold_;
};

void refuse_partial_overlap(const Data& output, const Data& input) {
  const int64_t distance = std::abs(output.address() - input.address());
  if (output.address() == 0 || input.address() == 0 || distance == 0 ||
      static_cast<uint64_t>(distance) >= output.bytes())
    return;
  throw mpi::MpiError(MPI_ERR_BUFFER,
                      "the step's output overlaps part of its input; go through another buffer");
}

}  // namespace

Data::Data(const void* its_buffer, MPI_Count its_count, MPI_Datatype its_type)
    : buffer(its_buffer), count(its_count) {
  const mpi::TypeInfo* known = mpi::inspect_type(its_type);
  if (known == nullptr) throw mpi::MpiError(MPI_ERR_TYPE, "the datatype is null or not committed");
  type = *known;
  if (its_count < 0 || (type.size != 0 && count > (uint64_t{1} << 56) / type.size)) {
    throw mpi::MpiError(MPI_ERR_COUNT,
                        fmt::format("the count {} is negative, or beyond any memory", its_count));
  }
  if (buffer == MPI_IN_PLACE)
    throw mpi::MpiError(MPI_ERR_BUFFER, "MPI_IN_PLACE has no meaning here; give the buffer itself");
  if (buffer == nullptr && type.true_lower_bound == 0 && bytes() != 0)
    throw mpi::MpiError(MPI_ERR_BUFFER, "the buffer is null");
}

int32_t ScheduleWriter::keep(std::shared_ptr<const colltool_reducer> reducer) {
  reducers_.push_back(std::move(reducer));
  return static_cast<int32_t>(reducers_.size() - 1);
}

colltool_place ScheduleWriter::place_for(const Data& data) {
  if (data.type.is_dense || data.bytes() == 0) return {COLLTOOL_RECV_BUFFER, data.address()};
  const colltool_place place{COLLTOOL_SCRATCH, static_cast<int64_t>(scratch_used_)};
  scratch_used_ += data.bytes();
  scratch_bytes_ = std::max(scratch_bytes_, scratch_used_);
  return place;
}

colltool_place ScheduleWriter::load(const Data& data) {
  const colltool_place place = place_for(data);
  if (place.buffer == COLLTOOL_SCRATCH) {
    steps_.push_back({StepKind::reduce, keep(std::make_shared<Conversion>(data, true)), place, place, place,
                      data.bytes()});
  }
  return place;
}

void ScheduleWriter::store(const Data& data, colltool_place packed) {
  if (data.type.is_dense || data.bytes() == 0) return;
  steps_.push_back({StepKind::reduce, keep(std::make_shared<Conversion>(data, false)), packed, packed, packed,
                    data.bytes()});
}

void ScheduleWriter::send(const Data& from, int peer) {
  if (peer >= 0) steps_.push_back({StepKind::send, peer, {}, load(from), {}, from.bytes()});
  written_.push_back({StepKind::send, peer, from.bytes(), 0, from.address()});
}

void ScheduleWriter::recv(const Data& to, int peer) {
  if (peer >= 0) {
    const colltool_place place = place_for(to);
    steps_.push_back({StepKind::recv, peer, place, {}, {}, to.bytes()});
    store(to, place);
  }
  written_.push_back({StepKind::recv, peer, to.bytes(), to.address()});
}

void ScheduleWriter::reduce(const Data& to, const Data& left, const Data& right,
                            std::shared_ptr<const colltool_reducer> reducer) {
  refuse_partial_overlap(to, left);
  refuse_partial_overlap(to, right);
  const colltool_place first = load(left), second = load(right),
                       result = to.type.is_dense ? place_for(to) : second;
  steps_.push_back({StepKind::reduce, keep(std::move(reducer)), result, first, second, to.bytes()});
  store(to, result);
  written_.push_back({StepKind::reduce, -1, to.bytes(), to.address(), left.address(), right.address()});
}

void ScheduleWriter::copy(const Data& to, const Data& from) {
  if (to.bytes() != from.bytes()) {
    throw mpi::MpiError(MPI_ERR_COUNT,
                        fmt::format("the source has {} bytes and the target {}; they must be equal",
                                    from.bytes(), to.bytes()));
  }
  refuse_partial_overlap(to, from);
  const colltool_place source = load(from);
  if (to.type.is_dense) steps_.push_back({StepKind::copy, -1, place_for(to), source, {}, to.bytes()});
  store(to, source);
  written_.push_back({StepKind::copy, -1, to.bytes(), to.address(), from.address()});
}

void ScheduleWriter::barrier() {
  steps_.push_back({StepKind::fence});
  written_.emplace_back();
  scratch_used_ = 0;
}

// Within a round, only scratch orders the steps: the program's own memory is ordered by its barriers.
plan::Plan ScheduleWriter::plan() const {
  plan::Sequencer sequencer;
  std::vector<plan::Region> regions;
  for (const plan::Step& step : steps_) {
    if (step.kind == StepKind::fence) {
      sequencer.fence();
      continue;
    }
    plan::list_regions(sequencer.plan(), step, regions);
    std::erase_if(regions,
                  [](const plan::Region& region) { return region.place.buffer != COLLTOOL_SCRATCH; });
    sequencer.append(step, regions);
  }
  sequencer.plan().scratch_bytes = scratch_bytes_;
  return sequencer.finish();
}

}  // namespace colltool::api
