// An operator's parameters and reduction objects, whether flat or of its own type.
#pragma once

#include <RTOp.h>

#include <cstddef>
#include <vector>

namespace colltool::rtop {

struct Counts {
  int values = 0;
  int indexes = 0;
  int chars = 0;

  bool operator==(const Counts&) const = default;
  bool valid() const { return values >= 0 && indexes >= 0 && chars >= 0; }
  size_t bytes() const { return 8 * (static_cast<size_t>(values) + indexes) + chars; }
  size_t padded_bytes() const { return (bytes() + 7) / 8 * 8; }
};

// The three arrays of an object's state. Loading only reads them.
struct Arrays {
  Counts counts;
  RTOp_value_type* values;
  RTOp_index_type* indexes;
  RTOp_char_type* chars;

  // The arrays within a flat object.
  static Arrays of(const Counts& counts, const void* flat);
  static Arrays of(const Counts& counts, const RTOp_value_type* values, const RTOp_index_type* indexes,
                   const RTOp_char_type* chars);
};

inline bool is_usable(const RTOp_RTOp* op) { return op != nullptr && op->vtbl != nullptr; }

// A type table with the parameters that it is asked with. Without a table, objects are null and empty.
class ObjectType {
 public:
  ObjectType(const RTOp_obj_type_vtbl_t* table, const void* parameters)
      : table_(table), parameters_(parameters) {}
  static ObjectType parameters_of(const RTOp_RTOp& op) { return {op.vtbl->obj_data_vtbl, op.obj_data}; }
  static ObjectType reduction_of(const RTOp_RTOp& op) { return {op.vtbl->reduct_vtbl, op.obj_data}; }

  bool flat() const { return table_ == nullptr || table_->load_state == nullptr; }
  int count(Counts& counts) const;
  // Whether objects have no entries, and so may be null.
  bool empty() const;
  int create(void*& object) const;
  // `zeroed` spares a flat object the clearing.
  int reset(void* object, bool zeroed = false) const;
  int free(void*& object) const;
  int extract(void* object, const Arrays& to) const;
  // Creates the object if it is null. Only the parameters' own type may take counts that it did not have.
  int load(const Arrays& from, void*& object) const;
  int check_counts(const Counts& given) const;

 private:
  const RTOp_obj_type_vtbl_t* table_;
  const void* parameters_;
};

// The operator's share in resetting an object, after its type's.
inline int make_identity(const RTOp_RTOp& op, RTOp_ReductTarget object) {
  return op.vtbl->reduct_obj_reinit != nullptr ? op.vtbl->reduct_obj_reinit(op.vtbl, op.obj_data, object) : 0;
}

// A reduction object for the length of a scope.
class TemporaryObject {
 public:
  explicit TemporaryObject(const RTOp_RTOp& op) : op_(op) {}
  TemporaryObject(const TemporaryObject&) = delete;
  TemporaryObject& operator=(const TemporaryObject&) = delete;
  ~TemporaryObject() { RTOp_reduct_obj_free(&op_, &object_); }

  int load(const Counts& counts, const void* flat);
  void* get() const { return object_; }

 private:
  const RTOp_RTOp& op_;
  void* object_ = nullptr;
};

// Merges two states in flat form, which are aligned and padded.
int merge_flat(const RTOp_RTOp& op, const Counts& counts, const void* in, void* inout);

// Aligned bytes, on the stack unless they are many.
template <size_t StackBytes = 4096>
class Scratch {
 public:
  explicit Scratch(size_t bytes) : large_(bytes > sizeof small_ ? bytes : 0) {}
  std::byte* data() { return large_.empty() ? small_ : large_.data(); }
  template <class T>
  T* as() {
    return reinterpret_cast<T*>(data());
  }

 private:
  alignas(8) std::byte small_[StackBytes];
  std::vector<std::byte> large_;
};

}  // namespace colltool::rtop
