#include "observe/report/call_sites.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "base/notice.hpp"
#include "base/per_thread.hpp"

namespace colltool::observe {
namespace {

using Word = uintptr_t;

// Unwinding takes microseconds, and every call from Fortran would need it. So the return addresses that it
// finds are remembered with their places in the stack, where later calls can check them.
struct Trail {
  std::vector<std::pair<ptrdiff_t, Word>> marks;  // words above the frame, and what they hold
  team::Site site;

  __attribute__((no_sanitize("address", "thread"))) bool leads_from(const Word* frame) const {
    size_t at = 0;
    while (at < marks.size() && frame[marks[at].first] == marks[at].second) ++at;
    return at == marks.size();
  }
};

struct Callers {
  std::unordered_map<const void*, std::vector<Trail>>
      trails;  // by the innermost return address; the latest first
  const void* latest_address = nullptr;
  std::vector<Trail>* latest_trails = nullptr;
  team::Site latest;
  std::unordered_map<std::string, const char*> files;  // by the loader's name; asking may load a file server
};

team::Site site_at(Word address) {
  Dl_info symbol{};
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(address), &symbol, reinterpret_cast<void**>(&object),
              RTLD_DL_LINKMAP) == 0)
    return {};
  const char*& file = PerThread<Callers>::get().files[object->l_name];
  if (std::error_code ignored; file == nullptr)
    file = interned(
        std::filesystem::canonical(object->l_name[0] != 0 ? object->l_name : "/proc/self/exe", ignored)
            .native());
  return {file, address - object->l_addr};
}

bool is_go_between(const team::Site& site) {
  const std::string name = std::filesystem::path(site.object).filename();
  return std::ranges::any_of(std::array{"libcolltool", "libmpi_", "libmpi.", "libmpich", "libmpifort"},
                             [&](const char* start) { return name.starts_with(start); });
}

struct Search {
  Word innermost;
  const Word* frame;
  const Word* callees_frame = nullptr;  // null until the innermost address is passed
  Trail trail;
};

__attribute__((no_sanitize("address", "thread"))) _Unwind_Reason_Code follow(_Unwind_Context* context,
                                                                             void* state) {
  auto& search = *static_cast<Search*>(state);
  const Word address = _Unwind_GetIP(context);
  const auto* frame = reinterpret_cast<const Word*>(_Unwind_GetCFA(context));
  const Word* lowest = std::exchange(
      search.callees_frame, search.callees_frame != nullptr || address == search.innermost ? frame : nullptr);
  if (lowest == nullptr) return _URC_NO_REASON;
  const Word* slot = frame - 1;
  while (slot >= lowest && *slot != address) --slot;
  if (slot < lowest) return _URC_END_OF_STACK;  // The address is signed, so the trail ends at the go-between.
  search.trail.marks.emplace_back(slot - search.frame, address);
  search.trail.site = site_at(address);
  return is_go_between(search.trail.site) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

Trail trail_from(const void* return_address, const Word* frame) {
  Search search{reinterpret_cast<Word>(return_address), frame};
  search.trail.site = site_at(search.innermost);
  if (is_go_between(search.trail.site)) _Unwind_Backtrace(follow, &search);
  return search.trail;
}

}  // namespace

void note_caller(const void* return_address, const void* frame) {
  Callers& callers = PerThread<Callers>::get();
  if (callers.latest_address != return_address) callers.latest_trails = &callers.trails[return_address];
  callers.latest_address = return_address;
  std::vector<Trail>& trails = *callers.latest_trails;
  const auto* words = static_cast<const Word*>(frame);
  auto found = std::ranges::find_if(trails, [&](const Trail& trail) { return trail.leads_from(words); });
  if (found == trails.end()) found = trails.insert(found, trail_from(return_address, words));
  std::rotate(trails.begin(), found, found + 1);
  callers.latest = trails.front().site;
}

team::Site latest_site() { return PerThread<Callers>::get().latest; }

}  // namespace colltool::observe
