#include "recording.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <unordered_map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "format.hpp"
#include "plan/assembler.hpp"

namespace colltool::baseline {
namespace {

using plan::StepKind;

constexpr uint32_t most_ranks = 1 << 20;
constexpr uint64_t longest_recording = uint64_t{1} << 28;

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error(fmt::format("cannot use the recording '{}': {}; remove it and record again", path, cause));
}

template <typename Value>
Value take(std::string_view& in, const std::string& path) {
  if (in.size() < sizeof(Value)) refuse(path, "it ends too early");
  Value value;
  std::memcpy(&value, in.data(), sizeof value);
  in.remove_prefix(sizeof value);
  return value;
}

Header take_header(std::string_view& in, const std::string& path) {
  const auto header = take<Header>(in, path);
  if (header.magic != Header{}.magic) refuse(path, "it is another kind of file");
  if (header.version != Header{}.version)
    refuse(path, fmt::format("it has version {}, not {}", header.version, Header{}.version));
  if (header.ranks == 0 || header.ranks > most_ranks)
    refuse(path, fmt::format("it has {} ranks, not 1 to {}", header.ranks, most_ranks));
  return header;
}

using StreamsByKey = std::unordered_map<uint64_t, int32_t>;

uint64_t stream_key(StepKind kind, uint64_t peer, uint64_t tag) {
  return tag << 32 | peer << 1 | (kind == StepKind::send ? 1 : 0);
}

// Turns one rank's sequence of events into steps with dependencies.
class RankBuilder {
 public:
  RankBuilder(uint32_t ranks, StreamsByKey& streams) : ranks_(ranks), streams_(streams) {}

  // False if the event names a peer or a post that there is not.
  bool add(const Event& event) {
    switch (event.kind) {
      case EventKind::send: return post(StepKind::send, event);
      case EventKind::recv: return post(StepKind::recv, event);
      case EventKind::wait: return wait(event.target);
      case EventKind::reduce: close_gate_with({.kind = StepKind::reduce, .bytes = event.bytes}); break;
      case EventKind::copy: close_gate_with({.kind = StepKind::copy, .bytes = event.bytes}); break;
    }
    return true;
  }

  plan::Program finish() {
    return {.plan = assembler_.finish(), .tags = std::move(tags_), .has_places = false};
  }

 private:
  static constexpr uint32_t waited_for = UINT32_MAX;

  bool post(StepKind kind, const Event& event) {
    if (event.target >= ranks_) return false;
    const auto [entry, is_new] = streams_.try_emplace(stream_key(kind, event.target, event.tag));
    if (is_new) {
      entry->second = assembler_.add_stream();
      tags_.push_back(event.tag);
    }
    // Any number of posts may follow, and each would need all these edges.
    if (gate_.size() > 2) close_gate_with({.kind = StepKind::fence});
    const auto peer = static_cast<int32_t>(event.target);
    posts_.push_back(append({.kind = kind, .peer = peer, .bytes = event.bytes, .stream = entry->second}));
    return true;
  }

  bool wait(uint32_t number) {
    if (number >= posts_.size() || posts_[number] == waited_for) return false;
    const uint32_t step = std::exchange(posts_[number], waited_for);
    // The latest posts already wait for the front of the gate.
    if (step >= first_behind_front_) gate_.erase(gate_.begin(), gate_.begin() + std::exchange(front_, 0));
    gate_.push_back(step);
    return true;
  }

  uint32_t append(const plan::Step& step) {
    const uint32_t index = assembler_.add(step);
    for (uint32_t before : gate_) assembler_.depend(before, index);
    if (front_ != gate_.size()) first_behind_front_ = index;
    front_ = gate_.size();
    return index;
  }

  void close_gate_with(const plan::Step& step) {
    gate_.assign(1, append(step));
    front_ = 0;
  }

  uint32_t ranks_;
  StreamsByKey& streams_;
  plan::Assembler assembler_;
  std::vector<uint64_t> tags_;
  std::vector<uint32_t> posts_;  // their steps, by number
  std::vector<uint32_t> gate_;   // what the next step waits for
  // All steps from first_behind_front_ on wait for the first front_ steps of the gate.
  size_t front_ = 0;
  uint32_t first_behind_front_ = 0;
};

// Gives each recv the bytes of its send, and returns the number of messages.
uint64_t pair_messages(plan::Programs& programs, const std::vector<StreamsByKey>& streams,
                       const std::string& path) {
  uint64_t messages = 0;
  for (size_t rank = 0; rank < programs.size(); ++rank) {
    const plan::Plan& here = programs[rank].plan;
    for (size_t stream = 0; stream < here.streams.size(); ++stream) {
      const std::vector<uint32_t>& ours = here.streams[stream];
      const plan::Step& first = here.steps[ours.front()];
      const bool sends = first.kind == StepKind::send;
      const uint64_t tag = programs[rank].tags[stream];
      plan::Plan& there = programs[first.peer].plan;
      const auto other =
          streams[first.peer].find(stream_key(sends ? StepKind::recv : StepKind::send, rank, tag));
      const size_t answers = other == streams[first.peer].end() ? 0 : there.streams[other->second].size();
      if (answers != ours.size()) {
        refuse(path, fmt::format("rank {} posts {} {} rank {} with tag {}, which answers {}", rank,
                                 ours.size(), sends ? "sends to" : "receives from", first.peer,
                                 static_cast<int32_t>(tag), answers));
      }
      if (!sends) continue;
      messages += ours.size();
      for (size_t at = 0; at < ours.size(); ++at) {
        const uint64_t bytes = here.steps[ours[at]].bytes;
        const uint64_t room = std::exchange(there.steps[there.streams[other->second][at]].bytes, bytes);
        if (bytes > room)
          refuse(path,
                 fmt::format("rank {} sends {} B to rank {}, which takes {}", rank, bytes, first.peer, room));
      }
    }
  }
  return messages;
}

}  // namespace

plan::Programs read_recording(const std::string& path) {
  const std::string content = read_file(path, longest_recording);
  std::string_view in = content;
  const Header header = take_header(in, path);
  plan::Programs programs;
  std::vector<StreamsByKey> streams(header.ranks);
  for (uint32_t rank = 0; rank < header.ranks; ++rank) {
    const auto length = take<uint64_t>(in, path);
    if (length > in.size()) refuse(path, "it ends too early");
    RankBuilder builder(header.ranks, streams[rank]);
    EventCodec codec;
    for (std::string_view events = in.substr(0, length); !events.empty();) {
      const std::optional<Event> event = codec.decode(events);
      if (!event || !builder.add(*event))
        refuse(path, fmt::format("the events of rank {} are damaged", rank));
    }
    in.remove_prefix(length);
    programs.push_back(builder.finish());
  }
  if (!in.empty()) refuse(path, "it goes on after its last rank");
  if (pair_messages(programs, streams, path) != header.messages)
    refuse(path, "its header gives a wrong number of messages");
  return programs;
}

uint64_t count_recorded_messages(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(fmt::format("cannot read the recording '{}': {}", path, std::strerror(errno)));
  std::array<char, sizeof(Header)> bytes{};
  file.read(bytes.data(), bytes.size());
  std::string_view in(bytes.data(), file.gcount());
  return take_header(in, path).messages;
}

}  // namespace colltool::baseline
