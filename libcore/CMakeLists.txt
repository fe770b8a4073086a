colltool_add_subdirectories(src)
colltool_add_subdirectories(tools)

# The layers with public functions go in whole; the others only as far as those need them.
set(public_layers colltool_api colltool_rtop colltool_pset)
list(TRANSFORM public_layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE public_objects)
add_library(colltool SHARED ${public_objects})
target_link_libraries(colltool PRIVATE ${public_layers} INTERFACE colltool_headers $<BUILD_INTERFACE:MPI::MPI_C>)
# RPATH rather than RUNPATH: it also governs the libraries that ours need, so a program's own newer C++
# library is found before the system's.
target_link_options(colltool PRIVATE LINKER:--disable-new-dtags LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic)
colltool_outlast_exit(colltool)
if(NOT COLLTOOL_SANITIZE)
  target_link_options(colltool PRIVATE LINKER:-z,defs)
endif()
set_target_properties(colltool PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX INSTALL_RPATH "$ORIGIN")
add_dependencies(colltool colltool_plugins)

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
