// Writing a planner in C++. <colltool/plugin/planner.h> says what each step means.
#ifndef COLLTOOL_PLUGIN_PLANNER_HPP
#define COLLTOOL_PLUGIN_PLANNER_HPP

#include <colltool/plugin/planner.h>

#include <span>
#include <stdexcept>
#include <string>

namespace colltool::plugin {

struct Place : colltool_place {
  template <typename Integer>
  constexpr Place operator+(Integer bytes) const {
    return {{buffer, offset + static_cast<int64_t>(bytes)}};
  }
  constexpr bool operator==(const Place& other) const {
    return buffer == other.buffer && offset == other.offset;
  }
};

inline constexpr Place send_buffer{{COLLTOOL_SEND_BUFFER, 0}};
inline constexpr Place recv_buffer{{COLLTOOL_RECV_BUFFER, 0}};

// Views of the structs in <colltool/plugin/call.h>.
class RankList {
 public:
  explicit RankList(const colltool_rank_list* list) : list_(list) {}

  int size() const { return list_->count; }
  int operator[](int index) const { return list_->at(list_, index); }
  int index_of(int rank) const { return list_->index_of(list_, rank); }
  const colltool_rank_list* get() const { return list_; }

 private:
  const colltool_rank_list* list_;
};

class Grouping {
 public:
  explicit Grouping(const colltool_grouping* grouping) : grouping_(grouping) {}

  int groups() const { return grouping_->groups; }
  int smallest() const { return grouping_->smallest; }
  int largest() const { return grouping_->largest; }
  bool is_consecutive() const { return grouping_->is_consecutive != 0; }
  int group_of(int rank) const { return grouping_->group_of(grouping_, rank); }
  int group_size(int group) const { return grouping_->group_size(grouping_, group); }
  int member(int group, int n) const { return grouping_->member(grouping_, group, n); }

  // Throws where the C function returns NULL.
  RankList nth_members(int n, Grouping within, int group) const {
    const colltool_rank_list* list = grouping_->nth_members(grouping_, n, within.grouping_, group);
    if (list == nullptr)
      throw std::runtime_error("nth_members: an argument is out of range, or memory ran out");
    return RankList(list);
  }

 private:
  const colltool_grouping* grouping_;
};

// One rank's call, and the means to write down its steps.
class Builder {
 public:
  Builder(colltool_builder* table, const colltool_shape* its_shape, const colltool_call* its_call,
          const int64_t* parameters)
      : shape(*its_shape),
        call(*its_call),
        ranks(shape.ranks),
        rank(shape.rank),
        table_(table),
        parameters_(parameters) {}

  const colltool_shape& shape;
  const colltool_call& call;
  const int ranks;
  const int rank;

  // In the order in which the algorithm declares them.
  int64_t parameter(int index) const { return parameters_[index]; }

  // These throw under a colltool that is too old to have groupings.
  Grouping grouping(int level) const { return Grouping(grouped_shape().groupings[level]); }
  Grouping nodes() const { return grouping(shape.levels - 1); }
  Grouping runs() const { return Grouping(grouped_shape().runs); }
  Grouping singles() const { return Grouping(grouped_shape().singles); }
  Grouping whole() const { return Grouping(grouped_shape().whole); }
  // One group of all under a colltool that is too old to know switches.
  Grouping switches() const {
    return shape.size > offsetof(colltool_shape, switches) ? Grouping(shape.switches) : whole();
  }

  // Where this rank's own contribution lies, in a reduction or a gather of any kind.
  Place input() const {
    if (call.in_place == 0) return send_buffer;
    switch (call.collective) {
      case COLLTOOL_GATHER:
      case COLLTOOL_ALLGATHER: return recv_buffer + call.bytes * rank;
      case COLLTOOL_GATHERV:
      case COLLTOOL_ALLGATHERV: return recv_buffer + call.recv_blocks[rank].offset;
      default: return recv_buffer;
    }
  }

  // For a neighborhood collective.
  std::span<const int32_t> targets() const {
    return {call.neighbors->targets, static_cast<size_t>(call.neighbors->target_count)};
  }
  std::span<const int32_t> sources() const {
    return {call.neighbors->sources, static_cast<size_t>(call.neighbors->source_count)};
  }

  // Rounds the segment down to whole elements, but to at least one. A segment of 0 leaves the steps uncut.
  void repeat(uint64_t segment_bytes, int64_t window) {
    if (segment_bytes == 0) return;
    const uint64_t whole = segment_bytes - segment_bytes % call.element_bytes;
    table_->repeat(table_, whole != 0 ? whole : call.element_bytes, static_cast<int32_t>(window));
  }

  Place scratch(uint64_t bytes) { return {table_->scratch(table_, bytes)}; }
  void send(int peer, Place from, uint64_t bytes) { table_->send(table_, peer, from, bytes); }
  void recv(int peer, Place to, uint64_t bytes) { table_->recv(table_, peer, to, bytes); }
  void reduce(Place to, Place left, Place right, uint64_t bytes) {
    table_->reduce(table_, to, left, right, bytes);
  }
  // Does nothing if the places are the same.
  void copy(Place to, Place from, uint64_t bytes) { table_->copy(table_, to, from, bytes); }
  void fence() { table_->fence(table_); }
  // Does nothing under a colltool that is too old for it.
  void join_copies() {
    if (table_->size > offsetof(colltool_builder, join_copies)) table_->join_copies(table_);
  }

  int group(std::span<const int32_t> members, colltool_level level, int channel = 0) {
    return table_->group(table_, members.data(), static_cast<int32_t>(members.size()), level, channel);
  }
  int listed_group(RankList members, colltool_level level, int channel = 0) {
    return table_->listed_group(table_, members.get(), level, channel);
  }

  // Fills in the size and the operation of `part`.
  void collective(int group, colltool_call part, Place send = {}, Place recv = {}, bool alone = false) {
    part.size = sizeof part;
    part.commutative = call.commutative;
    part.element_bytes = call.element_bytes;
    const colltool_subgroup_step step{sizeof step, group, &part, send, recv, alone ? 1 : 0};
    table_->collective(table_, &step);
  }

 private:
  const colltool_shape& grouped_shape() const {
    if (shape.size <= offsetof(colltool_shape, whole)) throw std::runtime_error("the shape has no groupings");
    return shape;
  }

  colltool_builder* table_;
  const int64_t* parameters_;
};

// planner<f> is the colltool_planner for `void f(Builder&)`. If f throws, the plan fails with that text.
template <void (*Write)(Builder&)>
int planner(colltool_builder* table, const colltool_shape* shape, const colltool_call* call,
            const int64_t* parameters) noexcept {
  const auto fail = [&](const char* reason) {
    if (table->size > offsetof(colltool_builder, fail)) table->fail(table, reason);
    return 1;
  };
  try {
    Builder builder(table, shape, call, parameters);
    Write(builder);
    return 0;
  } catch (const std::exception& error) {
    return fail(error.what());
  } catch (const char* text) {
    return fail(text);
  } catch (const std::string& text) {
    return fail(text.c_str());
  } catch (...) {
    return fail("it threw something that is no std::exception");
  }
}

}  // namespace colltool::plugin
#endif
