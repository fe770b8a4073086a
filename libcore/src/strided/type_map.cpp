#include "strided/type_map.hpp"

#include <algorithm>

namespace colltool::strided {

Run repeated(uint64_t block_bytes, uint64_t offset, uint64_t count, uint64_t stride) {
  if (count == 1 || stride == block_bytes) return {offset, block_bytes * count};
  return {offset, block_bytes, count, stride};
}

Run repeated(const TypeMap& map, uint64_t offset, uint64_t count, uint64_t stride) {
  if (map.runs().size() == 1) {
    const Run& only = map.runs().front();
    offset += only.offset;
    if (only.is_one_block()) return repeated(only.bytes, offset, count, stride);
    if (only.count == 1) return {offset, only.bytes, count, stride, only.inner};
    if (count == 1 || only.count * only.stride == stride)
      return {offset, only.bytes, count * only.count, only.stride, only.inner};
    offset -= only.offset;
  }
  return {offset, map.bytes(), count, stride, &map};
}

void TypeMap::append_block(uint64_t offset, uint64_t bytes) {
  if (bytes != 0) push({offset, bytes});
}

void TypeMap::append(const SharedMap& part, uint64_t offset, uint64_t count, uint64_t stride) {
  if (count == 0 || part->bytes() == 0) return;
  const Run run = repeated(*part, offset, count, stride);
  if (run.inner != nullptr) {
    if (parts_.empty() || parts_.back() != part) parts_.push_back(part);
    depth_ = std::max(depth_, run.inner->depth() + 1);
  }
  push(run);
}

// So a list of blocks that is in fact regular takes one run.
bool TypeMap::extend_last(const Run& run) {
  if (runs_.empty() || run.count != 1) return false;
  Run& last = runs_.back();
  if (last.is_one_block() && run.inner == nullptr && run.offset == last.offset + last.bytes) {
    last.bytes += run.bytes;
    return true;
  }
  if (last.bytes != run.bytes || last.inner != run.inner) return false;
  if (last.count == 1) last.stride = run.offset - last.offset;
  if (run.offset != last.offset + last.count * last.stride) return false;
  ++last.count;
  return true;
}

void TypeMap::push(const Run& run) {
  for (const uint64_t start : {run.offset, run.offset + (run.count - 1) * run.stride}) {
    begin_ = std::min(begin_, static_cast<int64_t>(start + (run.inner != nullptr ? run.inner->begin() : 0)));
    end_ =
        std::max(end_, static_cast<int64_t>(start + (run.inner != nullptr ? run.inner->end() : run.bytes)));
  }
  if (!extend_last(run)) runs_.push_back({run, bytes_});
  bytes_ += run.count * run.bytes;
}

}  // namespace colltool::strided
