#include "rtop/object.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace colltool::rtop {
namespace {

bool has_all_arrays(const Arrays& arrays) {
  return (arrays.counts.values == 0 || arrays.values != nullptr) &&
         (arrays.counts.indexes == 0 || arrays.indexes != nullptr) &&
         (arrays.counts.chars == 0 || arrays.chars != nullptr);
}

void copy_arrays(const Arrays& from, const Arrays& to) {
  std::copy_n(from.values, from.counts.values, to.values);
  std::copy_n(from.indexes, from.counts.indexes, to.indexes);
  std::copy_n(from.chars, from.counts.chars, to.chars);
}

}  // namespace

Arrays Arrays::of(const Counts& counts, const void* flat) {
  const auto* first_value = static_cast<const RTOp_value_type*>(flat);
  const auto* first_index = reinterpret_cast<const RTOp_index_type*>(first_value + counts.values);
  return of(counts, first_value, first_index,
            reinterpret_cast<const RTOp_char_type*>(first_index + counts.indexes));
}

Arrays Arrays::of(const Counts& counts, const RTOp_value_type* values, const RTOp_index_type* indexes,
                  const RTOp_char_type* chars) {
  return {counts, const_cast<RTOp_value_type*>(values), const_cast<RTOp_index_type*>(indexes),
          const_cast<RTOp_char_type*>(chars)};
}

int ObjectType::count(Counts& counts) const {
  counts = {};
  if (table_ == nullptr) return 0;
  // The library cannot manage half of an object's life.
  const bool whole = flat() ? table_->obj_create == nullptr && table_->obj_free == nullptr &&
                                  table_->extract_state == nullptr
                            : table_->extract_state != nullptr;
  if (!whole || table_->get_obj_type_num_entries == nullptr) return RTOp_ERR_INVALID_USAGE;
  const int code =
      table_->get_obj_type_num_entries(table_, parameters_, &counts.values, &counts.indexes, &counts.chars);
  return code != 0 || counts.valid() ? code : RTOp_ERR_INVALID_COUNTS;
}

bool ObjectType::empty() const {
  Counts counts;
  return count(counts) == 0 && counts.bytes() == 0;
}

int ObjectType::check_counts(const Counts& given) const {
  Counts own;
  if (const int code = count(own)) return code;
  return given == own ? 0 : RTOp_ERR_INVALID_COUNTS;
}

int ObjectType::create(void*& object) const {
  object = nullptr;
  if (table_ == nullptr) return 0;
  Counts counts;
  if (const int code = count(counts)) return code;
  if (!flat()) {
    const bool freeable = table_->obj_create != nullptr && table_->obj_free != nullptr;
    return freeable ? table_->obj_create(table_, parameters_, &object) : RTOp_ERR_INVALID_USAGE;
  }
  object = std::calloc(std::max<size_t>(counts.padded_bytes(), 1), 1);
  return object != nullptr ? 0 : RTOp_ERR_NO_MEMORY;
}

int ObjectType::reset(void* object, bool zeroed) const {
  if (table_ == nullptr) return 0;
  if (table_->obj_reinit != nullptr) return table_->obj_reinit(table_, parameters_, object);
  if (!flat() || zeroed) return 0;
  Counts counts;
  if (const int code = count(counts)) return code;
  std::memset(object, 0, counts.padded_bytes());
  return 0;
}

int ObjectType::free(void*& object) const {
  if (table_ == nullptr || object == nullptr) return 0;
  int code = 0;
  if (table_->obj_free != nullptr) {
    code = table_->obj_free(table_, parameters_, &object);
  } else {
    std::free(object);
  }
  object = nullptr;
  return code;
}

int ObjectType::extract(void* object, const Arrays& to) const {
  if (const int code = check_counts(to.counts)) return code;
  if (to.counts.bytes() == 0) return 0;
  if (object == nullptr || !has_all_arrays(to)) return RTOp_ERR_INVALID_USAGE;
  if (!flat()) {
    return table_->extract_state(table_, parameters_, object, to.counts.values, to.values, to.counts.indexes,
                                 to.indexes, to.counts.chars, to.chars);
  }
  copy_arrays(Arrays::of(to.counts, object), to);
  return 0;
}

int ObjectType::load(const Arrays& from, void*& object) const {
  if (!from.counts.valid()) return RTOp_ERR_INVALID_COUNTS;
  if (!has_all_arrays(from)) return RTOp_ERR_INVALID_USAGE;
  if (!flat()) {
    return table_->load_state(table_, parameters_, from.counts.values, from.values, from.counts.indexes,
                              from.indexes, from.counts.chars, from.chars, &object);
  }
  if (const int code = check_counts(from.counts)) return code;
  if (const int code = object == nullptr ? create(object) : 0) return code;
  copy_arrays(from, Arrays::of(from.counts, object));
  return 0;
}

int TemporaryObject::load(const Counts& counts, const void* flat) {
  if (const int code = RTOp_reduct_obj_create(&op_, &object_)) return code;
  return ObjectType::reduction_of(op_).load(Arrays::of(counts, flat), object_);
}

int merge_flat(const RTOp_RTOp& op, const Counts& counts, const void* in, void* inout) {
  const ObjectType type = ObjectType::reduction_of(op);
  if (type.flat()) return RTOp_reduce_reduct_objs(&op, const_cast<void*>(in), inout);
  TemporaryObject lower(op);
  TemporaryObject upper(op);
  if (const int code = lower.load(counts, in)) return code;
  if (const int code = upper.load(counts, inout)) return code;
  if (const int code = RTOp_reduce_reduct_objs(&op, lower.get(), upper.get())) return code;
  return type.extract(upper.get(), Arrays::of(counts, inout));
}

}  // namespace colltool::rtop
