add_executable(generate generate.cc)
set_target_properties(generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(simulate simulate.cc)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(simulate PRIVATE dassie_test_support dassie_namenode)
add_dependencies(simulate dassie)
add_test(NAME Simulation.OfASmallClusterRestoresALostNodesBlocks COMMAND simulate 30 3000)
