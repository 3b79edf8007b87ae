# `cmake --install` and the Debian package. The layout is fixed, since `dassie` finds its parts
# relative to itself; the whole can be moved, but for the systemd units.
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS dassie dfs DESTINATION bin)
install(TARGETS dassie_hadoop DESTINATION libexec/dassie/hadoop/bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/dassie/hadoop DESTINATION libexec/dassie
  REGEX "/bin/hadoop$" EXCLUDE)

install(TARGETS ${job_libraries} DESTINATION lib/dassie)
list(TRANSFORM job_header_folders APPEND /dassie OUTPUT_VARIABLE headers)
install(DIRECTORY ${headers} DESTINATION include)
list(TRANSFORM job_libraries REPLACE ".+" "{prefix}/lib/dassie/lib\\0.a" OUTPUT_VARIABLE installed)

# Debian 12's libstdc++ is older than the compiler's, so a machine without that compiler needs a copy.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${here}/libstdc++.so.6 ${runtime}
  COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${here}/libstdc++.so.6 DESTINATION lib/dassie)

dassie_job_arguments(${here} g++ {prefix}/include
  "${installed};{prefix}/lib/dassie/libstdc++.so.6;-Wl,-rpath,${CMAKE_INSTALL_RPATH}")
install(FILES ${here}/compile-arguments ${here}/link-arguments DESTINATION libexec/dassie)

configure_file(DassieConfig.cmake.in DassieConfig.cmake.in @ONLY)
file(GENERATE OUTPUT ${here}/DassieConfig.cmake INPUT ${here}/DassieConfig.cmake.in)
write_basic_package_version_file(DassieConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${here}/DassieConfig.cmake ${here}/DassieConfigVersion.cmake
  DESTINATION lib/cmake/Dassie)

foreach(program dassie dfs)
  install(FILES ${PROJECT_SOURCE_DIR}/shell/${program}/completion.bash
    DESTINATION share/bash-completion/completions RENAME ${program})
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/dassie)
# RocksDB is linked in.
install(FILES /usr/share/doc/librocksdb-dev/copyright DESTINATION share/doc/dassie
  RENAME copyright.rocksdb OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
  DESTINATION share/doc/dassie)

# The prefix is known only when installing.
install(CODE "
  foreach(role namenode datanode scheduler worker web)
    configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/role.service.in]]
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/systemd/system/dassie-\${role}.service\" @ONLY)
  endforeach()")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME dassie)
set(CPACK_PACKAGE_CONTACT "The Dassie developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "HDFS and MapReduce without a JVM")
set(CPACK_PACKAGE_DESCRIPTION "A file system and job runner with Hadoop's commands, protocol and results.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What `dassie run` compiles and links with, and what unpacks a job's archives.
set(depends g++ libbz2-dev libisal-dev liblz4-dev libprotobuf-dev libsnappy-dev libssl-dev
  libzstd-dev passwd unzip)
if(CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=mold")
  list(APPEND depends mold)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, default-jdk-headless, maven")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
