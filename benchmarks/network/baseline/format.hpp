// A recording on disk: a Header, then for each rank a uint64_t length and that many bytes of events.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace colltool::baseline {

struct Header {
  std::array<char, 8> magic{'C', 'T', 'R', 'E', 'C', 'O', 'R', 'D'};
  uint32_t version = 1;
  uint32_t ranks = 0;
  uint64_t messages = 0;
};

enum class EventKind : uint8_t { send, recv, wait, reduce, copy };

// A send or recv is a post, which returns at once. A rank numbers its posts from 0.
struct Event {
  EventKind kind;
  uint32_t target = 0;  // a post's peer in the world; the number of the post that a wait is for
  uint32_t tag = 0;
  uint64_t bytes = 0;  // of a recv, its capacity
};

// Codes the events of one rank, in order. An event is a byte with its kind and a bit for each field that the
// last event of that kind does not predict, followed by those fields in base 128. Most take just that byte.
class EventCodec {
 public:
  void encode(const Event& event, std::string& out) {
    const Fields fields{event.target, event.tag, event.bytes};
    const Fields& predicted = predictions_[static_cast<size_t>(event.kind)].fields;
    const size_t head = out.size();
    out.push_back(static_cast<char>(event.kind));
    for (size_t field = 0; field < fields.size(); ++field) {
      uint64_t rest = fields[field];
      if (rest == predicted[field]) continue;
      out[head] = static_cast<char>(out[head] | first_field_bit << field);
      for (; rest >= 128; rest >>= 7) out.push_back(static_cast<char>(rest | 128));
      out.push_back(static_cast<char>(rest));
    }
    learn(event);
  }

  // Takes an event off `in`, which is not empty. Gives nothing if the bytes are no event.
  std::optional<Event> decode(std::string_view& in) {
    const uint8_t head = take(in);
    const size_t kind = head % first_field_bit;
    if (kind >= predictions_.size()) return std::nullopt;
    Fields fields = predictions_[kind].fields;
    for (size_t field = 0; field < fields.size(); ++field) {
      if ((head & first_field_bit << field) == 0) continue;
      fields[field] = 0;
      for (uint64_t shift = 0, digit = 128; digit >= 128; shift += 7) {
        if (in.empty() || shift >= 64) return std::nullopt;
        digit = take(in);
        fields[field] |= digit % 128 << shift;
      }
    }
    const Event event{static_cast<EventKind>(kind), static_cast<uint32_t>(fields[0]),
                      static_cast<uint32_t>(fields[1]), fields[2]};
    learn(event);
    return event;
  }

 private:
  using Fields = std::array<uint64_t, 3>;
  struct Prediction {
    Fields fields{};
    uint32_t last_target = 0;
  };
  static constexpr int first_field_bit = 8;

  static uint8_t take(std::string_view& in) {
    const auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    return byte;
  }

  // Targets are expected to keep their stride, and the rest to stay.
  void learn(const Event& event) {
    Prediction& next = predictions_[static_cast<size_t>(event.kind)];
    next = {{2 * event.target - next.last_target, event.tag, event.bytes}, event.target};
  }

  std::array<Prediction, 5> predictions_{};
};

}  // namespace colltool::baseline
