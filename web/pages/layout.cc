#include "web/pages/pages.h"
#include "web/webhdfs/webhdfs.h"

namespace dassie::web::pages {
namespace {

constexpr const char* kPolicy =
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

Page page_for(Visit& visit) {
  if (visit.url.path == "/") return overview_page(visit);
  if (const auto path = path_below(kFilesPrefix, visit.url)) return files_page(visit, *path);
  if (const auto path = path_below(kJobsPrefix, visit.url)) return jobs_page(visit, *path);
  fail(ErrorKind::kNotFound, "there is no page {}", visit.url.path);
}

Page error_page(Status status, std::string_view message) {
  std::string title = "That did not work";
  if (status == Status::kNotFound) title = "Not found";
  if (status == Status::kUnavailable) title = "Not available";
  return {title, Html(R"(<h1>{}</h1><p class="problem serious">{}</p>)", title, message),
          status == Status::kUnavailable};
}

Html document(const Visit& visit, const Page& page) {
  const auto tab = [&](std::string_view name, std::string_view prefix) {
    const bool is_current = visit.url.path == prefix || path_below(prefix, visit.url);
    return Html(R"(<a href="{}" aria-current="{}">{}</a>)", prefix, is_current ? "page" : "false",
                name);
  };
  return Html(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · Dassie</title>
<link rel="icon" href="/dassie.svg">
<link rel="stylesheet" href="/dassie.css">
<script type="module" src="/dassie.js"></script>
<a class="skip" href="#main">Skip to the content</a>
<header>
<span class="brand"><img src="/dassie.svg" alt="">Dassie</span>
<nav aria-label="Main">{}{}{}</nav>
<span class="user">Acting as <b>{}</b></span>
</header>
<main id="main" tabindex="-1" data-live="{}">{}</main>
</html>
)",
              page.title, tab("Overview", "/"), tab("Files", kFilesPrefix),
              tab("Jobs", kJobsPrefix), visit.user(), page.is_live, page.content);
}

}  // namespace

void serve(Visit& visit) {
  Head head{Status::kOk, "text/html; charset=utf-8", {{"Content-Security-Policy", kPolicy}}};
  Page page;
  try {
    page = page_for(visit);
  } catch (const Error& error) {
    head.status = webhdfs::status_of(error);
    page = error_page(head.status, error.what());
  }
  visit.exchange.answer_with(std::move(head), document(visit, page).markup());
}

}  // namespace dassie::web::pages
