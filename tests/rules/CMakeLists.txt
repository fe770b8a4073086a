colltool_unit_test(rules colltool_convert)
colltool_script_tests()

# With clang and -DCOLLTOOL_SANITIZE=fuzzer-no-link,address,undefined. Seed them with share/rules:
#   mkdir corpus && test-bin/fuzz_han -max_total_time=300 corpus share/colltool/rules
if(COLLTOOL_SANITIZE MATCHES fuzzer-no-link)
  foreach(format han tuned tuned_json yaml)
    add_executable(fuzz_${format} fuzz/reader.cpp)
    target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT=${format})
    target_link_libraries(fuzz_${format} PRIVATE colltool_rules)
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
