foreach(name fused exact)
  add_executable(rtop_${name} ${name}.cpp)
  target_link_libraries(rtop_${name} PRIVATE colltool colltool_headers)
endforeach()
