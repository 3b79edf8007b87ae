# The assets become string literals.
foreach(type css js svg)
  file(READ assets/dassie.${type} ${type})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assets/dassie.${type})
endforeach()
configure_file(assets/text.h.in ${PROJECT_BINARY_DIR}/generated/web/assets/text.h @ONLY)

add_library(dassie_web STATIC
  guard.cc
  http/server.cc
  http/url.cc
  metrics.cc
  pages/file.cc
  pages/files.cc
  pages/html.cc
  pages/jobs.cc
  pages/layout.cc
  pages/overview.cc
  pages/parts.cc
  pages/timeline.cc
  settings.cc
  survey.cc
  visit.cc
  web.cc
  webhdfs/attributes.cc
  webhdfs/blocks.cc
  webhdfs/call.cc
  webhdfs/changes.cc
  webhdfs/cluster.cc
  webhdfs/data.cc
  webhdfs/status.cc
  webhdfs/webhdfs.cc)
target_link_libraries(dassie_web PUBLIC dassie_mapred PRIVATE Boost::json Boost::url)
