colltool_layer(base fmt::fmt Boost::headers Iconv::Iconv Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(colltool_base PRIVATE COLLTOOL_VERSION="${PROJECT_VERSION}")
