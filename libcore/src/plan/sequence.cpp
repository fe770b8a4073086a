#include "plan/sequence.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace colltool::plan {
namespace {

// A store deals in pages, so it would save nothing on less.
constexpr size_t fewest_stored = 1024;

uint32_t difference(int32_t from, int32_t to) {
  return static_cast<uint32_t>(to) - static_cast<uint32_t>(from);
}

uint32_t stride_at(std::span<const int32_t> values, size_t index) {
  return index + 1 < values.size() ? difference(values[index], values[index + 1]) : 0;
}

size_t end_of_run(std::span<const int32_t> values, size_t start) {
  const uint32_t stride = stride_at(values, start);
  size_t end = start + 1;
  while (end < values.size() && stride_at(values, end - 1) == stride) ++end;
  return end;
}

// Of the strides of two or more values, by the prefix function of Knuth, Morris and Pratt.
size_t shortest_period(std::span<const int32_t> values) {
  std::vector<uint32_t> borders(values.size() - 1);
  for (size_t index = 1; index < borders.size(); ++index) {
    const uint32_t stride = stride_at(values, index);
    uint32_t border = borders[index - 1];
    while (border > 0 && stride_at(values, border) != stride) border = borders[border - 1];
    borders[index] = stride_at(values, border) == stride ? border + 1 : 0;
  }
  return borders.size() - borders.back();
}

// The starting indexes of all runs, then their first values, then their strides. Empty if that saves nothing.
std::vector<int32_t> encode_runs(std::span<const int32_t> values) {
  std::vector<int32_t> encoded;
  for (size_t start = 0; start < values.size(); start = end_of_run(values, start)) {
    encoded.push_back(static_cast<int32_t>(start));
    if (3 * encoded.size() >= values.size()) return {};
  }
  const size_t runs = encoded.size();
  encoded.resize(3 * runs);
  for (size_t run = 0; run < runs; ++run) {
    encoded[runs + run] = values[encoded[run]];
    encoded[2 * runs + run] = static_cast<int32_t>(stride_at(values, encoded[run]));
  }
  return encoded;
}

}  // namespace

// A pattern, and the repeats that make the whole list of it.
struct Sequence::Table {
  // The first `period` values come again and again, larger by `shift` each time.
  struct Repeat {
    uint32_t period, shift;
    bool operator==(const Repeat&) const = default;
  };

  std::vector<Repeat> repeats;  // outermost first
  std::shared_ptr<const int32_t[]> words;
  size_t word_count = 0;
  bool has_runs = false;  // the words are those of encode_runs, and not the pattern itself
  uint64_t digest = 0;
};

std::shared_ptr<const int32_t[]> lasting_copy(std::span<const int32_t> values, const Sequence::Store& store) {
  if (store && values.size() >= fewest_stored) {
    if (auto stored = store(values)) return stored;
  }
  const auto copy = std::make_shared<const std::vector<int32_t>>(values.begin(), values.end());
  return {copy, copy->data()};
}

Sequence::Sequence(std::span<const int32_t> values, const Store& store)
    : size_(static_cast<int32_t>(values.size())) {
  if (values.empty()) return;
  if (end_of_run(values, 0) == values.size()) {
    first_ = values[0];
    stride_ = stride_at(values, 0);
    return;
  }
  Table table;
  std::span<const int32_t> pattern = values;
  while (pattern.size() > 1) {
    const size_t period = shortest_period(pattern);
    if (2 * period > pattern.size()) break;
    table.repeats.push_back({static_cast<uint32_t>(period), difference(pattern[0], pattern[period])});
    pattern = pattern.first(period);
  }
  const std::vector<int32_t> runs = encode_runs(pattern);
  table.has_runs = !runs.empty();
  const std::span<const int32_t> words = table.has_runs ? std::span(runs) : pattern;
  table.words = lasting_copy(words, store);
  table.word_count = words.size();

  table.digest = hash_combine(hash_combine(values.size(), table.repeats.size()), table.has_runs ? 1 : 0);
  for (const Table::Repeat& repeat : table.repeats) {
    table.digest = hash_combine(table.digest, uint64_t{repeat.period} << 32 | repeat.shift);
  }
  for (int32_t word : words) table.digest = hash_combine(table.digest, static_cast<uint32_t>(word));
  table_ = std::make_shared<const Table>(std::move(table));
}

Sequence Sequence::strided(int32_t count, int32_t first, int32_t stride) {
  Sequence sequence;
  sequence.size_ = count;
  sequence.first_ = count > 0 ? first : 0;
  sequence.stride_ = count > 1 ? stride : 0;
  return sequence;
}

int32_t Sequence::look_up(int32_t index) const {
  auto rest = static_cast<uint32_t>(index);
  uint32_t shift = 0;
  for (const Table::Repeat& repeat : table_->repeats) {
    shift += rest / repeat.period * repeat.shift;
    rest %= repeat.period;
  }
  const int32_t* words = table_->words.get();
  if (!table_->has_runs) return static_cast<int32_t>(shift + words[rest]);
  const size_t runs = table_->word_count / 3;
  const size_t run = std::upper_bound(words, words + runs, static_cast<int32_t>(rest)) - words - 1;
  return static_cast<int32_t>(shift + words[runs + run] + (rest - words[run]) * words[2 * runs + run]);
}

uint64_t Sequence::digest() const {
  return table_ ? table_->digest : hash_combine(hash_combine(size_, uint64_t{first_} << 32 | stride_), 2);
}

bool Sequence::operator==(const Sequence& other) const {
  if (size_ != other.size_ || first_ != other.first_ || stride_ != other.stride_) return false;
  if (table_ == other.table_) return true;
  if (!table_ || !other.table_) return false;
  const Table& own = *table_;
  const Table& theirs = *other.table_;
  if (own.digest != theirs.digest || own.has_runs != theirs.has_runs || own.word_count != theirs.word_count ||
      own.repeats != theirs.repeats) {
    return false;
  }
  return own.words == theirs.words ||
         std::equal(own.words.get(), own.words.get() + own.word_count, theirs.words.get());
}

std::vector<int32_t> Sequence::values() const {
  std::vector<int32_t> values(size_);
  for (int32_t index = 0; index < size_; ++index) values[index] = (*this)[index];
  return values;
}

}  // namespace colltool::plan
