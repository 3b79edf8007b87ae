dassie_test(web_test
  SOURCES access_test.cc health_test.cc http_test.cc timeline_test.cc webhdfs_test.cc
    ../access/hosts.cc
  LIBRARIES dassie_web)

add_test(NAME WebClients.Fetch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch)
set_tests_properties(WebClients.Fetch PROPERTIES FIXTURES_SETUP web_clients TIMEOUT 1800
  LABELS unsanitized RESOURCE_LOCK apt)
dassie_test(web_clients_test
  SOURCES clients_test.cc
  LIBRARIES dassie_web
  PROPERTIES FIXTURES_REQUIRED web_clients LABELS unsanitized)
