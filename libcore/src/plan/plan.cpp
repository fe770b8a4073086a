// The builder as the C table that planners see. No exception passes through a planner.
#include "plan/plan.hpp"

#include <fmt/format.h>

#include <string>

#include "base/collective.hpp"
#include "base/error.hpp"
#include "plan/builder.hpp"

namespace colltool::plan {
namespace {

struct BuilderTable : colltool_builder {
  Builder builder;
  std::string misuse;  // or the planner's own reason to fail; the first, after which all calls are ignored
  uint64_t calls = 0;
  bool is_out_of_memory = false;
};

template <typename Action>
void guarded(colltool_builder* table, const char* function, Action action) noexcept {
  auto& self = *static_cast<BuilderTable*>(table);
  if (!self.misuse.empty() || self.is_out_of_memory) return;
  ++self.calls;
  try {
    action(self.builder);
  } catch (const std::bad_alloc&) {
    self.is_out_of_memory = true;
  } catch (const std::exception& error) {
    self.misuse =
        fmt::format("its call {} of the builder, to `{}`, is wrong: {}", self.calls, function, error.what());
  }
}

constexpr colltool_builder builder_functions = {
    sizeof(colltool_builder),
    [](colltool_builder* table, uint64_t segment_bytes, int32_t window) {
      guarded(table, "repeat", [&](Builder& b) { b.repeat(segment_bytes, window); });
    },
    [](colltool_builder* table, uint64_t bytes) {
      colltool_place place{COLLTOOL_SCRATCH, 0};
      guarded(table, "scratch", [&](Builder& b) { place = b.scratch(bytes); });
      return place;
    },
    [](colltool_builder* table, int32_t peer, colltool_place from, uint64_t bytes) {
      guarded(table, "send", [&](Builder& b) { b.message({StepKind::send, peer, {}, from, {}, bytes}); });
    },
    [](colltool_builder* table, int32_t peer, colltool_place to, uint64_t bytes) {
      guarded(table, "recv", [&](Builder& b) { b.message({StepKind::recv, peer, to, {}, {}, bytes}); });
    },
    [](colltool_builder* table, colltool_place to, colltool_place left, colltool_place right,
       uint64_t bytes) {
      guarded(table, "reduce", [&](Builder& b) { b.local({StepKind::reduce, -1, to, left, right, bytes}); });
    },
    [](colltool_builder* table, colltool_place to, colltool_place from, uint64_t bytes) {
      guarded(table, "copy", [&](Builder& b) { b.local({StepKind::copy, -1, to, from, {}, bytes}); });
    },
    [](colltool_builder* table) { guarded(table, "fence", [](Builder& b) { b.fence(); }); },
    [](colltool_builder* table, const int32_t* members, int32_t count, colltool_level level,
       int32_t channel) {
      int32_t group = -1;
      guarded(table, "group", [&](Builder& b) { group = b.group(members, count, level, channel); });
      return group;
    },
    [](colltool_builder* table, const colltool_subgroup_step* step) {
      guarded(table, "collective", [&](Builder& b) { b.collective(step); });
    },
    [](colltool_builder* table, const colltool_rank_list* members, colltool_level level, int32_t channel) {
      int32_t group = -1;
      guarded(table, "listed_group", [&](Builder& b) { group = b.listed_group(members, level, channel); });
      return group;
    },
    [](colltool_builder* table, const char* reason) {
      guarded(table, "fail", [&](Builder&) {
        static_cast<BuilderTable*>(table)->misuse =
            reason != nullptr && *reason != '\0' ? reason : "it gave no reason";
      });
    },
    [](colltool_builder* table) { guarded(table, "join_copies", [](Builder& b) { b.join_copies(); }); }};

// A planner in C++ that does without the wrapper may let an exception out.
int run_planner(colltool_planner planner, BuilderTable& table, const colltool_shape& shape,
                const colltool_call& call, const int64_t* parameters) {
  try {
    return planner(&table, &shape, &call, parameters);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    table.fail(&table, error.what());
  } catch (...) {
    table.fail(&table, "it threw something that is no std::exception");
  }
  return 1;
}

}  // namespace

Plan make_plan(colltool_planner planner, const colltool_shape& shape, const colltool_call& call,
               const int64_t* parameters) {
  BuilderTable table{builder_functions, Builder(shape, call)};
  const int status = run_planner(planner, table, shape, call, parameters);
  if (table.is_out_of_memory) throw std::bad_alloc();
  if (table.misuse.empty() && status == 0) return table.builder.finish();
  throw Error(fmt::format("the planner of {} failed for rank {} of {}: {}", name_of(call.collective),
                          shape.rank, shape.ranks,
                          table.misuse.empty() ? fmt::format("it returned {}", status) : table.misuse));
}

}  // namespace colltool::plan
