# What a user's program is built with: by `dassie run`, and through the CMake package.

# Each comes before those that it needs.
set(job_libraries dassie_mapred dassie_mapred_proto dassie_client dassie_common dassie_proto)
set(job_header_folders common/include client/include mapred/include)
list(TRANSFORM job_header_folders PREPEND ${PROJECT_SOURCE_DIR}/)

set(job_system_libraries
  protobuf::libprotobuf-lite spdlog::spdlog fmt::fmt pugixml::shared OpenSSL::Crypto BZip2::BZip2)
list(TRANSFORM job_system_libraries REPLACE ".+" "$<TARGET_LINKER_FILE:\\0>")
list(APPEND job_system_libraries ${isal_LINK_LIBRARIES} ${codecs_LINK_LIBRARIES})

# Writes the two files that `dassie run` reads: the compiler, and then one argument a line.
# `dassie` puts the folder above its own in place of {prefix}.
function(dassie_job_arguments folder compiler headers libraries)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  list(TRANSFORM headers PREPEND -I)
  set(compile ${compiler} ${flags} -std=c++23 -O2 ${headers})
  separate_arguments(link NATIVE_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
  list(APPEND link -Wl,--as-needed ${libraries} ${job_system_libraries})
  foreach(step compile link)
    list(JOIN ${step} "\n" lines)
    file(GENERATE OUTPUT ${folder}/${step}-arguments CONTENT "${lines}\n")
  endforeach()
endfunction()

list(TRANSFORM job_libraries REPLACE ".+" "$<TARGET_LINKER_FILE:\\0>" OUTPUT_VARIABLE built)
dassie_job_arguments(${PROJECT_BINARY_DIR}/libexec/dassie ${CMAKE_CXX_COMPILER}
  "${job_header_folders}" "${built}")
