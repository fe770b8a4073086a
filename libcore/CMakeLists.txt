colltool_add_subdirectories(src)
colltool_add_subdirectories(tools)

# The further arguments are layers with public functions, which go in whole; others only as far as those need them.
function(colltool_shared_library target)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE public_objects)
  add_library(${target} SHARED ${public_objects})
  target_link_libraries(${target} PRIVATE ${ARGN})
  # RPATH rather than RUNPATH: it also governs the libraries that ours need, so a program's own newer C++
  # library is found before the system's.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags LINKER:-Bsymbolic
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  colltool_outlast_exit(${target})
  if(NOT COLLTOOL_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

colltool_shared_library(colltool colltool_front colltool_rtop)
target_link_libraries(colltool INTERFACE colltool_headers
                      $<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:COLLTOOL_OWN_MPI>>>:MPI::MPI_C>>)
set_target_properties(colltool PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH "$ORIGIN")
add_dependencies(colltool colltool_plugins)

# Makefiles written for the original Dyn_PSets link -ldyn_psets.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK libcolltool.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libdyn_psets.so SYMBOLIC)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libdyn_psets.so DESTINATION lib)

foreach(abi IN LISTS COLLTOOL_ABIS)
  set(core colltool_core_${abi})
  colltool_shared_library(${core} colltool_api_${abi} colltool_pset_${abi})
  set_target_properties(${core} PROPERTIES OUTPUT_NAME colltool-${abi} INSTALL_RPATH "$ORIGIN/../.."
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/colltool/mpi)
  add_dependencies(colltool ${core})
  install(TARGETS ${core} LIBRARY DESTINATION lib/colltool/mpi)
endforeach()

file(GLOB preload_sources CONFIGURE_DEPENDS pmpi/*.c)
add_library(colltool_pmpi MODULE ${preload_sources} src/base/loaded_objects.c)
target_include_directories(colltool_pmpi PRIVATE src)
target_compile_definitions(colltool_pmpi PRIVATE _GNU_SOURCE COLLTOOL_CORE_SONAME="$<TARGET_SONAME_FILE_NAME:colltool>")
# Optimised in every build, so that each forward is a jump; never instrumented, since it lands in any process.
# An error handler of the program may throw through it.
target_compile_options(colltool_pmpi PRIVATE -O2 -fno-sanitize=all -fexceptions)
target_link_options(colltool_pmpi PRIVATE -fno-sanitize=all LINKER:-Bsymbolic LINKER:-z,defs)
target_link_libraries(colltool_pmpi PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(colltool_pmpi PROPERTIES OUTPUT_NAME colltool-pmpi BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "")
add_dependencies(colltool_pmpi colltool)
colltool_strict(colltool_pmpi)

install(TARGETS colltool colltool_headers EXPORT colltool LIBRARY DESTINATION lib)
install(TARGETS colltool_pmpi LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
