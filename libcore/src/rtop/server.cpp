// The registry of operators by name.
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "rtop/boundary.hpp"
#include "rtop/library/library.hpp"

namespace {

using OperatorMap = std::map<std::string, const RTOp_RTOp_vtbl_t*, std::less<>>;

struct OperatorRegistry {
  OperatorRegistry() {
    for (const RTOp_RTOp_vtbl_t* table : colltool::rtop::real_operators())
      operators.emplace(table->op_name, table);
  }
  std::mutex mutex;
  OperatorMap operators;
};

// Never destroyed, since the destructors of a program's globals may still use operators.
OperatorRegistry& operator_registry() {
  static OperatorRegistry& registry = *new OperatorRegistry;
  return registry;
}

template <class Use>
int with_registered_operators(const Use& use) {
  return colltool::rtop::at_boundary([&] {
    const std::scoped_lock lock(operator_registry().mutex);
    return use(operator_registry().operators);
  });
}

int check_operator_name(const char* name) {
  if (name == nullptr) return RTOp_ERR_INVALID_USAGE;
  return std::strlen(name) > RTOp_SERVER_MAX_OP_NAME ? RTOp_SERVER_OP_NAME_TOO_LONG : 0;
}

}  // namespace

int RTOp_Server_add_op_name_vtbl(const char* name, const RTOp_RTOp_vtbl_t* vtbl) {
  if (const int code = check_operator_name(name)) return code;
  if (*name == '\0' || vtbl == nullptr || vtbl->apply_op == nullptr) return RTOp_ERR_INVALID_USAGE;
  return with_registered_operators([&](OperatorMap& operators) {
    return operators.emplace(name, vtbl).first->second == vtbl ? 0 : RTOp_SERVER_INCOMPATIBLE_OPS;
  });
}

int RTOp_Server_lookup_vtbl(const char* name, const RTOp_RTOp_vtbl_t** vtbl) {
  if (const int code = check_operator_name(name)) return code;
  if (vtbl == nullptr) return RTOp_ERR_INVALID_USAGE;
  return with_registered_operators([&](const OperatorMap& operators) {
    const auto found = operators.find(name);
    if (found == operators.end()) return RTOp_SERVER_UNKNOWN_OP;
    *vtbl = found->second;
    return 0;
  });
}

int RTOp_Server_lookup_op_name(const RTOp_RTOp_vtbl_t* vtbl, char name[]) {
  if (name == nullptr) return RTOp_ERR_INVALID_USAGE;
  return with_registered_operators([&](const OperatorMap& operators) {
    for (const auto& [known, table] : operators) {
      if (table != vtbl) continue;
      std::memcpy(name, known.c_str(), known.size() + 1);
      return 0;
    }
    return RTOp_SERVER_UNKNOWN_OP;
  });
}

int RTOp_Server_construct_op(const char* name, int num_values, const RTOp_value_type* values, int num_indexes,
                             const RTOp_index_type* indexes, int num_chars, const RTOp_char_type* chars,
                             RTOp_RTOp* op) {
  if (op == nullptr) return RTOp_ERR_INVALID_USAGE;
  RTOp_RTOp made{};
  if (const int code = RTOp_Server_lookup_vtbl(name, &made.vtbl)) return code;
  if (const int code =
          RTOp_load_op_state(num_values, values, num_indexes, indexes, num_chars, chars, &made)) {
    RTOp_free_op(&made);
    return code;
  }
  *op = made;
  return 0;
}

void RTOp_Server_dump(FILE* file) {
  if (file == nullptr) return;
  with_registered_operators([&](const OperatorMap& operators) {
    for (const auto& entry : operators) std::fprintf(file, "%s\n", entry.first.c_str());
    return 0;
  });
}
