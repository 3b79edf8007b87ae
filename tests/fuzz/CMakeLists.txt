# scripts/fuzz builds these with libFuzzer. Here each replays its corpus: its seeds, and the inputs
# that once broke it.
add_library(fuzz_replay OBJECT entry.cc replay.cc)
target_link_libraries(fuzz_replay PUBLIC dassie_mapred)
foreach(name glob lines packet rpc sequence_file)
  add_executable(fuzz_${name} ${name}.cc)
  set_target_properties(fuzz_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(fuzz_${name} PRIVATE -O0)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
  add_test(NAME Fuzz.${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
endforeach()
