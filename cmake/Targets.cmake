# The build tree has the shape of an installed prefix, so one set of relative paths serves both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD ${COLLTOOL_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# A project that fetches this one may have no build type, and would get collectives slower than its MPI's.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  add_compile_options(-O2)
endif()
add_link_options(LINKER:--as-needed)
if(COLLTOOL_SANITIZE)
  add_compile_options(-fsanitize=${COLLTOOL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${COLLTOOL_SANITIZE})
  add_compile_definitions(COLLTOOL_SANITIZED)
endif()

# The installed headers, which are all that a plugin may see.
add_library(colltool_headers INTERFACE)
target_include_directories(colltool_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/libcore/include>
                           $<INSTALL_INTERFACE:include>)

function(colltool_strict target)
  if(COLLTOOL_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Sets `result` to the C and C++ files in and below the current folder.
function(colltool_sources result)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.c *.cpp)
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Adds every folder directly below `parent` that has a CMakeLists.txt.
function(colltool_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

function(colltool_static_library target)
  colltool_sources(sources)
  add_library(${target} STATIC ${sources})
  get_filename_component(parent ${CMAKE_CURRENT_SOURCE_DIR} DIRECTORY)
  target_include_directories(${target} PUBLIC ${parent})
  target_link_libraries(${target} PUBLIC colltool_headers ${ARGN})
  colltool_strict(${target})
endfunction()

# Makes the current folder the static library colltool_<name>. Further arguments are what it links.
# The tools link colltool_layers, which stands for all such libraries.
add_library(colltool_layers INTERFACE)
function(colltool_layer name)
  colltool_static_library(colltool_${name} ${ARGN})
  target_link_libraries(colltool_layers INTERFACE colltool_${name})
endfunction()

# The same for a folder that needs mpi.h: colltool_<name>_<abi> for each ABI. In the further arguments, ABI
# stands for that.
function(colltool_layer_for_each_abi name)
  foreach(abi IN LISTS COLLTOOL_ABIS)
    string(REPLACE ABI ${abi} links "${ARGN}")
    colltool_static_library(colltool_${name}_${abi} colltool_mpi_headers_${abi} ${links})
  endforeach()
endfunction()

# For a library that exit handlers may call: it is never unloaded, and destroys nothing at exit.
function(colltool_outlast_exit target)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/libcore/no_exit_destructors.c)
  target_link_libraries(${target} PRIVATE Threads::Threads)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit LINKER:--wrap=__cxa_thread_atexit)
endfunction()

# Makes the current folder the bundled plugin <name>.so. Further arguments are what it links.
add_custom_target(colltool_plugins)
function(colltool_plugin name)
  colltool_sources(sources)
  set(target colltool_plugin_${name})
  add_library(${target} MODULE ${sources})
  target_link_libraries(${target} PRIVATE colltool_headers ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugins/exports.map)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool/plugins)
  colltool_outlast_exit(${target})
  colltool_strict(${target})
  add_dependencies(colltool_plugins ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/colltool/plugins)
endfunction()
