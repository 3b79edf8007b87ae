dassie_test(manual_test SOURCES manual_test.cc ../access/hosts.cc PROPERTIES LABELS unsanitized)
