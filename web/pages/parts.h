// Parts that pages share.
#pragma once

#include "web/http/url.h"
#include "web/pages/html.h"

namespace dassie::web::pages {

std::string link_to(std::string_view prefix, const std::string& path,
                    std::vector<Url::Parameter> query = {});
Html section(std::string_view heading, const Html& content);
/// A heading that starts with ">" is that of a column of numbers.
Html table(std::initializer_list<std::string_view> headings, const Html& rows);
Html facts(std::initializer_list<std::pair<std::string_view, Html>> named);
Html badge(std::string_view state);
Html note(std::string_view text);
/// Links to the first and the next page of a long list; an empty one is left out.
Html pager(const std::string& first, const std::string& next);

}  // namespace dassie::web::pages
