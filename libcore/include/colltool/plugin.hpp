// The plugin interface of colltool for C++20: header-only wrappers around <colltool/plugin.h>.
#ifndef COLLTOOL_PLUGIN_HPP
#define COLLTOOL_PLUGIN_HPP

#include <colltool/plugin.h>

#include <colltool/plugin/collective.hpp>
#include <colltool/plugin/planner.hpp>
#include <colltool/plugin/split.hpp>

#endif
