dassie_test(admin_test SOURCES dfsadmin_test.cc fsck_test.cc mistakes_test.cc stored_cluster_test.cc)
