#pragma once

#include <map>
#include <string>

#include "cli/command.hpp"

namespace colltool::cli {

// Each file in this folder defines one subcommand through a global object of this type.
struct Subcommand {
  Subcommand(const char* name, const char* what_it_does, void (*declare_it)(Command&))
      : summary(what_it_does), declare(declare_it) {
    all().emplace(name, this);
  }

  static std::map<std::string, const Subcommand*>& all() {
    static std::map<std::string, const Subcommand*> by_name;
    return by_name;
  }

  const char* summary;
  void (*declare)(Command&);
};

}  // namespace colltool::cli
