#include "client/hdfs/convert.h"
#include "client/mode.h"
#include "common/text.h"
#include "common/time_text.h"
#include "web/pages/pages.h"
#include "web/webhdfs/webhdfs.h"

namespace dassie::web::pages {
namespace {

Html trail(const std::string& path) {
  Html links(R"(<a href="{}/" aria-label="The root">/</a>)", kFilesPrefix);
  std::string reached;
  for (const std::string_view name : split(path, '/')) {
    if (!reached.empty()) links += Html("<span>/</span>");
    reached.append("/").append(name);
    links += Html(R"(<a href="{}">{}</a>)", link_to(kFilesPrefix, reached), name);
  }
  return Html(R"(<h1 class="trail">{}</h1>)", links);
}

/// `directory` ends with a slash.
Html row(const std::string& directory, const FileStatus& status) {
  const bool is_file = !status.is_directory;
  return Html(R"(<tr><td class="name"><a class="{}" href="{}">{}</a><td class="number">{})"
              R"(<td class="number">{}<td>{}<td>{}<td><code>{}{}{}</code><td>{})",
              is_file ? "file" : "directory", link_to(kFilesPrefix, directory + status.name),
              status.name, is_file ? size_text(status.length) : "",
              is_file ? std::to_string(status.replication) : "", status.owner, status.group,
              is_file ? "-" : "d", mode_text(status.mode), status.has_acl ? "+" : "",
              time_text(status.modified_ms));
}

Html upload_button(const std::string& directory) {
  return Html(R"(<p class="tools"><label class="button">Upload files)"
              R"(<input type="file" id="upload" multiple data-directory="{}"></label>)"
              R"(<output id="upload-state"></output></p>)",
              link_to(webhdfs::kPrefix, directory));
}

Html listing(Visit& visit, const std::string& path) {
  const std::string directory = path == "/" ? path : path + '/';
  const std::string after = visit.url.find("after").value_or("");
  const proto::ListingReply::Page page = visit.list(path, after);
  const int shown = std::min(page.entries_size(), kRowsPerPage);
  Html rows;
  for (int index = 0; index < shown; ++index)
    rows += row(directory, hdfs::from_wire(page.entries(index)));
  std::string next;
  if (shown > 0 && (shown < page.entries_size() || page.remaining() > 0))
    next = link_to(kFilesPrefix, path, {{"after", page.entries(shown - 1).name()}});
  Html content = upload_button(directory);
  content +=
      rows.empty()
          ? note("There is nothing here.")
          : table({"Name", ">Size", ">Replicas", "Owner", "Group", "Mode", "Modified"}, rows);
  content += pager(after.empty() ? "" : link_to(kFilesPrefix, path), next);
  return content;
}

}  // namespace

Page files_page(Visit& visit, const std::string& path) {
  const proto::FileStatus status = visit.status_of(path);
  Html content = trail(path);
  content += status.type() == proto::FileStatus::DIRECTORY ? listing(visit, path)
                                                           : file_details(visit, path, status);
  return {path, content};
}

}  // namespace dassie::web::pages
