# dassie_proto_library(NAME FILE...) compiles .proto files, given relative to the calling folder.
# Their headers are included by their path in the source tree, such as "common/proto/rpc.pb.h".
function(dassie_proto_library name)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_library(${name} STATIC)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(REGEX REPLACE "\\.proto$" ".pb" stem ${generated}/${source})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc --cpp_out=lite:${generated} ${source}
      DEPENDS ${file}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    target_sources(${name} PRIVATE ${stem}.cc ${stem}.h)
  endforeach()
  target_include_directories(${name} SYSTEM PUBLIC ${generated})
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf-lite)
endfunction()
