colltool_layer(base fmt::fmt Boost::headers Iconv::Iconv Threads::Threads ${CMAKE_DL_LIBS})
list(JOIN COLLTOOL_ABIS " " abis)
target_compile_definitions(colltool_base PRIVATE COLLTOOL_VERSION="${PROJECT_VERSION}"
                           COLLTOOL_ABIS="${abis}" COLLTOOL_MPI_LIBRARY="${COLLTOOL_MPI_LIBRARY}")
