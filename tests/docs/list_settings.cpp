// Prints the name of each setting on a line.
#include <cstdio>

#include "base/settings.hpp"

int main() {
  for (const colltool::Setting& setting : colltool::settings_table()) std::puts(setting.name.c_str());
}
