colltool_layer(mpi colltool_base colltool_topology colltool_registry colltool_mpi_headers)
list(FILTER MPI_C_LIBRARIES INCLUDE REGEX "libmpi(ch)?\\.so")
get_filename_component(library "${MPI_C_LIBRARIES}" REALPATH)
# The soname's link outlasts an upgrade of the library; the full version's file does not.
string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" library "${library}")
target_compile_definitions(colltool_mpi PRIVATE COLLTOOL_MPI_LIBRARY="${library}")
