#pragma once

#include <map>
#include <memory>
#include <string>

struct Dwfl;

namespace colltool::observe {

// Empty or 0 where it is not known.
struct SourcePlace {
  std::string function, file;
  int line = 0;

  auto operator<=>(const SourcePlace&) const = default;
};

// Reads symbols and debug information from the files of this node, with libdw.
class Symbols {
 public:
  // Of the call that returns to this offset in the object.
  SourcePlace place_of(const std::string& object, uint64_t offset);

 private:
  std::map<std::string, std::shared_ptr<Dwfl>> objects_;
};

}  // namespace colltool::observe
