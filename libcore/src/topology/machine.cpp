#include "topology/machine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "topology/bitmap.hpp"

namespace colltool::topology {
namespace {

constexpr uint64_t max_xml_bytes = 64 << 20;
constexpr int max_synthetic_cpus = 8192;

// The major version of the XML format; the first had no such attribute.
int xml_format(const std::string& text, size_t root) {
  const size_t attribute = text.find("version=", root);
  return attribute < text.find('>', root) ? std::atoi(text.c_str() + attribute + sizeof "version=") : 1;
}

// hwloc crashes on an object that has a set without its "complete" twin, as after editing by hand.
void check_complete_sets(std::string_view text, const std::string& path) {
  for (size_t at = 0; (at = text.find("<object", at + 1)) != std::string_view::npos;) {
    const std::string_view tag = text.substr(at, text.find_first_of("<>", at + 1) - at);
    for (const std::string set : {"cpuset", "nodeset"}) {
      if (tag.find(set + "=") == std::string_view::npos ||
          tag.find("complete_" + set) != std::string_view::npos)
        continue;
      throw Error(
          fmt::format("{}:{}: this object needs complete_{} beside its {}; add it with the same value",
                      printable(path), std::count(text.begin(), text.begin() + at, '\n') + 1, set, set));
    }
  }
}

std::string too_new_message(int format, const std::string& path) {
  const bool is_plain = std::all_of(path.begin(), path.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("/._-").find(c) != std::string_view::npos;
  });
  return fmt::format(
      "'{}' is in XML format {}, too new for the installed hwloc {}; convert it with hwloc 3: "
      "lstopo --input {} --export-xml-flags v2 --of xml converted.xml "
      "(or with hwloc 2.13 or a later 2.x, leaving out the flags)",
      printable(path), format, HWLOC_VERSION, is_plain ? path : "FILE");
}

// The product of the counts, as in "pack:2 [numa] core:4(indexes=...) 2".
double synthetic_cpu_count(const std::string& description) {
  double count = 1;
  int nesting = 0;
  char previous = ' ';
  for (const char& c : description) {
    nesting += (c == '(' || c == '[') - (c == ')' || c == ']');
    const bool starts_count = previous == ':' || previous == ' ' || previous == ')' || previous == ']';
    if (nesting == 0 && starts_count && (c == '+' || (c >= '0' && c <= '9')))
      count *= std::strtod(&c, nullptr);
    previous = c;
  }
  return count;
}

bool looks_synthetic(const std::string& input) {
  if (input.find('/') != std::string::npos || to_lower(input).ends_with(".xml")) return false;
  return input.find(':') != std::string::npos || input.find_first_not_of("0123456789 ") == std::string::npos;
}

}  // namespace

Machine::Machine(bool with_devices) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw Error("hwloc cannot be initialised");
  topology_.reset(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  // One by one, since hwloc_topology_set_icache_types_filter of hwloc 2.9 leaves out the third level.
  for (hwloc_obj_type_t type : {HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_L2ICACHE, HWLOC_OBJ_L3ICACHE})
    hwloc_topology_set_type_filter(topology, type, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (with_devices) hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
}

Machine Machine::local(bool with_devices) {
  Machine machine(with_devices);
  // hwloc reads these too, but falls back to the real machine in silence when they are wrong.
  for (const auto& [name, load] : {std::pair{"HWLOC_SYNTHETIC", &Machine::load_synthetic},
                                   std::pair{"HWLOC_XMLFILE", &Machine::load_xml}}) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') continue;
    try {
      (machine.*load)(value);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", name, error.what()));
    }
    return machine;
  }
  if (hwloc_topology_load(machine.get()) != 0)
    throw Error("hwloc cannot discover this machine; see whether lstopo can");
  return machine;
}

Machine Machine::described_by(const std::string& input) {
  Machine machine(true);
  if (access(input.c_str(), F_OK) != 0 && looks_synthetic(input)) {
    machine.load_synthetic(input);
  } else {
    machine.load_xml(input);
  }
  if (hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(machine.get())) > max_cpu_number)
    throw Error(fmt::format("'{}' has CPU numbers above the limit of {}", printable(input), max_cpu_number));
  return machine;
}

void Machine::load_xml(const std::string& path) {
  const std::string saved = normalize_text(read_file(path, max_xml_bytes), path);
  const std::string text(trim(saved));
  const size_t root = text.find("<topology");
  if (root == std::string::npos) {
    throw Error(
        fmt::format("'{}' is not hwloc XML, since it has no <topology> element; write one with: "
                    "lstopo --of xml machine.xml",
                    printable(path)));
  }
  const bool is_whole = text.find("</topology>", root) != std::string::npos;
  if (is_whole) check_complete_sets(saved, path);
  if (is_whole && hwloc_topology_set_xmlbuffer(get(), text.c_str(), static_cast<int>(text.size() + 1)) == 0 &&
      hwloc_topology_load(get()) == 0) {
    return;
  }
  if (const int format = xml_format(text, root); format > HWLOC_VERSION_MAJOR)
    throw Error(too_new_message(format, path));
  throw Error(fmt::format("'{}' {}; write it again with: lstopo --of xml machine.xml", printable(path),
                          is_whole ? "is XML that hwloc refuses (HWLOC_XML_VERBOSE=1 shows why)"
                                   : "is cut short before </topology>"));
}

void Machine::load_synthetic(const std::string& given) {
  std::string description = given;
  std::replace_if(
      description.begin(), description.end(), [](unsigned char c) { return std::isspace(c) != 0; }, ' ');
  if (synthetic_cpu_count(description) > max_synthetic_cpus) {
    throw Error(fmt::format("the synthetic machine '{}' has more than the limit of {} CPUs",
                            printable(description), max_synthetic_cpus));
  }
  // hwloc accepts a level of memory-side caches, and then aborts.
  const std::string lowered = to_lower(description);
  const bool would_abort =
      lowered.find("memca") != std::string::npos || lowered.find("memory-side") != std::string::npos;
  if (would_abort || hwloc_topology_set_synthetic(get(), description.c_str()) != 0 ||
      hwloc_topology_load(get()) != 0) {
    throw Error(
        fmt::format("'{}' is neither a file nor a synthetic machine such as 'pack:2 numa:2 core:8 pu:2', "
                    "whose last level must be pu (HWLOC_SYNTHETIC_VERBOSE=1 shows why)",
                    printable(description)));
  }
}

Cpus Machine::cpus() const { return to_cpus(hwloc_topology_get_topology_cpuset(get())); }

Cpus Machine::allowed_cpus() const {
  Cpus allowed = cpus();
  std::erase_if(allowed, [&](int cpu) {
    return hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(get()), cpu) == 0;
  });
  return allowed;
}

std::optional<std::vector<Cpus>> Machine::instances(const std::string& level) const {
  hwloc_obj_type_t type{};
  if (hwloc_type_sscanf(level == "hwthread" ? "pu" : level.c_str(), &type, nullptr, 0) != 0)
    return std::nullopt;
  if (hwloc_obj_type_is_normal(type) == 0 && type != HWLOC_OBJ_NUMANODE) return std::nullopt;
  int depth = hwloc_get_type_depth(get(), type);
  if (depth == HWLOC_TYPE_DEPTH_MULTIPLE) {
    for (depth = hwloc_topology_get_depth(get()) - 1; hwloc_get_depth_type(get(), depth) != type;) --depth;
  }
  std::vector<Cpus> found;
  std::set<Cpus> seen;
  const Bitmap usable = to_bitmap({});
  for (hwloc_obj_t object = hwloc_get_obj_by_depth(get(), depth, 0); object != nullptr;
       object = object->next_cousin) {
    hwloc_bitmap_and(usable.get(), object->cpuset, hwloc_topology_get_allowed_cpuset(get()));
    Cpus cpus = to_cpus(usable.get());
    if (!cpus.empty() && seen.insert(cpus).second) found.push_back(std::move(cpus));
  }
  // Memory with no CPUs of its own bears those of the package or machine that it hangs from.
  if (type == HWLOC_OBJ_NUMANODE) {
    std::erase_if(found, [&](const Cpus& wide) {
      return std::any_of(seen.begin(), seen.end(), [&](const Cpus& other) {
        return other.size() < wide.size() && contains(wide, other);
      });
    });
  }
  return found;
}

const Machine& process_machine() {
  static const Machine& machine = *new Machine(Machine::local());  // Outlives exit handlers.
  return machine;
}

}  // namespace colltool::topology
