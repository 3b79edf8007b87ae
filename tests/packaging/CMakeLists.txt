dassie_test(install_test SOURCES install_test.cc PROPERTIES LABELS unsanitized)
target_compile_definitions(install_test PRIVATE DASSIE_BUILD="${PROJECT_BINARY_DIR}")
