cmake_minimum_required(VERSION 3.22)
project(colltool VERSION 0.1.0 DESCRIPTION "Faster, visible and controllable MPI collectives" LANGUAGES C CXX)

option(COLLTOOL_WERROR "Treat compiler warnings in the source as errors" OFF)
option(COLLTOOL_UNITY "Compile the files of each target together: faster from scratch, slower to edit" ON)
set(COLLTOOL_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as thread or address,undefined")
option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(libcore)
colltool_add_subdirectories(plugins)
colltool_add_subdirectories(apps)
include(cmake/Data.cmake)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()
