dassie_test(access_test
  SOURCES access_test.cc hosts.cc limits_test.cc network_test.cc
  LIBRARIES dassie_mapred_proto)
