// The library's operators by name and type of elements.
#include "rtop/library/library.hpp"

#include <map>
#include <string_view>

#include "rtop/boundary.hpp"
#include "rtop/library/single_precision.hpp"

namespace colltool::rtop {
namespace {

struct TypedOperators {
  TypedOperators() {
    add(real_operators(), 'd', 's');
    add(complex_reductions(), 'z', 'c');
    add(complex_transformations(), 'z', 'c');
  }
  void add(const Tables& group, char wide_letter, char narrow_letter) {
    for (const RTOp_RTOp_vtbl_t* wide : group) {
      tables[{wide->op_name, wide_letter}] = wide;
      tables[{wide->op_name, narrow_letter}] = &narrow.try_emplace(wide, *wide).first->second;
    }
  }
  std::map<const RTOp_RTOp_vtbl_t*, SinglePrecision> narrow;
  std::map<std::pair<std::string_view, char>, const RTOp_RTOp_vtbl_t*> tables;
};

}  // namespace

Tables real_operators() {
  Tables all;
  for (const Tables& group :
       {arithmetic_operators(), searching_operators(), exact_operators(), transforming_operators()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

}  // namespace colltool::rtop

int colltool_rtop_lookup_typed(const char* name, char letter, const RTOp_RTOp_vtbl_t** vtbl) {
  if (name == nullptr || vtbl == nullptr) return RTOp_ERR_INVALID_USAGE;
  return colltool::rtop::at_boundary([&] {
    static const auto& known = *new colltool::rtop::TypedOperators;  // outlives the program's globals
    const auto found = known.tables.find({name, letter});
    if (found == known.tables.end()) return RTOp_SERVER_UNKNOWN_OP;
    *vtbl = found->second;
    return 0;
  });
}
