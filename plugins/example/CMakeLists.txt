# Plugins of each kind, built against an installed colltool:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
#   COLLTOOL_PLUGIN_PATH=$PWD/build colltool plugins
cmake_minimum_required(VERSION 3.22)
project(colltool_example_plugins LANGUAGES C CXX)

find_package(colltool 0.1 REQUIRED COMPONENTS plugin)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

foreach(source relay.cpp fold.cpp board.c rack.c sweet_spot.c shortest_first.c)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE colltool::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()
