#include "web/pages/parts.h"

namespace dassie::web::pages {

std::string link_to(std::string_view prefix, const std::string& path,
                    std::vector<Url::Parameter> query) {
  return Url{std::string(prefix) + path, std::move(query)}.to_string();
}

Html section(std::string_view heading, const Html& content) {
  return Html("<section><h2>{}</h2>{}</section>\n", heading, content);
}

Html table(std::initializer_list<std::string_view> headings, const Html& rows) {
  Html head;
  for (const std::string_view heading : headings) {
    head += heading.starts_with('>') ? Html(R"(<th class="number">{})", heading.substr(1))
                                     : Html("<th>{}", heading);
  }
  return Html(R"(<div class="panel"><table><thead><tr>{}<tbody>{}</table></div>)", head, rows);
}

Html facts(std::initializer_list<std::pair<std::string_view, Html>> named) {
  Html items;
  for (const auto& [name, value] : named) items += Html("<div><dt>{}<dd>{}</div>", name, value);
  return Html(R"(<dl class="facts">{}</dl>)", items);
}

Html badge(std::string_view state) { return Html(R"(<span class="badge {0}">{0}</span>)", state); }

Html note(std::string_view text) { return Html(R"(<p class="note">{}</p>)", text); }

Html pager(const std::string& first, const std::string& next) {
  Html links;
  if (!first.empty()) links += Html(R"(<a class="button" href="{}">First page</a>)", first);
  if (!next.empty()) links += Html(R"(<a class="button" rel="next" href="{}">Next page</a>)", next);
  return links.empty() ? links : Html(R"(<nav class="pager" aria-label="Pages">{}</nav>)", links);
}

}  // namespace dassie::web::pages
