#pragma once

#include <cstdint>
#include <iterator>
#include <map>

namespace colltool::plan {

// A value for each byte of a buffer, kept as disjoint pieces. Bytes never touched have Value{}.
template <typename Value>
class IntervalMap {
 public:
  struct Piece {
    int64_t end;
    Value value;
  };

  // Calls visit(begin, end, Value&) for pieces that cover exactly [begin, end), in order.
  template <typename Visit>
  void visit(int64_t begin, int64_t end, Visit visit) {
    for (auto piece = cut(begin); begin < end; ++piece) {
      if (piece == pieces_.end() || piece->first > begin) {
        const int64_t gap_end = piece == pieces_.end() || piece->first > end ? end : piece->first;
        piece = pieces_.emplace_hint(piece, begin, Piece{gap_end, {}});
      } else if (piece->second.end > end) {
        split(piece, end);
      }
      visit(begin, piece->second.end, piece->second.value);
      begin = piece->second.end;
    }
  }

  // Makes [begin, end), which must not be empty, one piece.
  void assign(int64_t begin, int64_t end, const Value& value) {
    auto piece = cut(begin);
    while (piece != pieces_.end() && piece->first < end) {
      if (piece->second.end > end) split(piece, end);
      if (piece->first == begin && piece->second.end == end) {
        piece->second.value = value;
        return;
      }
      piece = pieces_.erase(piece);
    }
    pieces_.emplace_hint(piece, begin, Piece{end, value});
  }

  const std::map<int64_t, Piece>& pieces() const { return pieces_; }
  void clear() { pieces_.clear(); }

 private:
  using Iterator = typename std::map<int64_t, Piece>::iterator;

  Iterator split(Iterator piece, int64_t at) {
    const Iterator rest = pieces_.emplace_hint(std::next(piece), at, piece->second);
    piece->second.end = at;
    return rest;
  }

  // The first piece from `at` on, after splitting the one that lies across it.
  Iterator cut(int64_t at) {
    const Iterator next = pieces_.lower_bound(at);
    if (next == pieces_.begin() || (next != pieces_.end() && next->first == at)) return next;
    const Iterator before = std::prev(next);
    return before->second.end > at ? split(before, at) : next;
  }

  std::map<int64_t, Piece> pieces_;
};

}  // namespace colltool::plan
