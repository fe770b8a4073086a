colltool_layer(mpi colltool_dispatch colltool_topology colltool_mpi_headers nlohmann_json::nlohmann_json)
list(FILTER MPI_C_LIBRARIES INCLUDE REGEX "libmpi(ch)?\\.so")
get_filename_component(library "${MPI_C_LIBRARIES}" REALPATH)
# The soname's link outlasts an upgrade of the library; the full version's file does not.
string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" library "${library}")
target_compile_definitions(colltool_mpi PRIVATE COLLTOOL_MPI_LIBRARY="${library}")
