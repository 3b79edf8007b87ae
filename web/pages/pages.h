// The pages for people. They are whole as served; the script adds only uploads and refreshing.
#pragma once

#include "web/pages/parts.h"
#include "web/visit.h"

namespace dassie::web::pages {

inline constexpr std::string_view kFilesPrefix = "/files";
inline constexpr std::string_view kJobsPrefix = "/jobs";
inline constexpr int kRowsPerPage = 100;

void serve(Visit& visit);

struct Page {
  std::string title;
  Html content;
  /// The browser fetches it again every second or two.
  bool is_live = false;
};

Page overview_page(const Visit& visit);
Page files_page(Visit& visit, const std::string& path);
/// `path` is "/", "/JOB" or "/JOB/ATTEMPT".
Page jobs_page(const Visit& visit, const std::string& path);

/// What files_page() shows of a file.
Html file_details(Visit& visit, const std::string& path, const proto::FileStatus& status);

}  // namespace dassie::web::pages
