#include "web/pages/html.h"

#include <array>
#include <cctype>
#include <ctime>

#include "client/human_size.h"
#include "common/text.h"

namespace dassie::web::pages {

std::string Html::as_markup(std::string_view text) {
  std::string markup;
  for (const char byte : text) {
    if (std::string_view("&<>\"'").contains(byte)) {
      markup += fmt::format("&#{};", static_cast<int>(byte));
    } else if (std::iscntrl(static_cast<unsigned char>(byte)) != 0 && byte != '\n' &&
               byte != '\r' && byte != '\t') {
      markup += escape_controls({&byte, 1});
    } else {
      markup += byte;
    }
  }
  return markup;
}

std::string count_text(int64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > (count < 0 ? 4U : 3U); end -= 3)
    text.insert(end - 3, 1, ',');
  return text;
}

std::string size_text(uint64_t bytes) {
  const std::string text = human_size(bytes);
  return text + (text.contains(' ') ? "iB" : " B");
}

std::string duration_text(int64_t ms) {
  const int64_t seconds = ms / 1000;
  if (seconds < 1) return fmt::format("{} ms", ms);
  if (seconds < 60) return fmt::format("{:.3g} s", static_cast<double>(ms) / 1000);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

}  // namespace dassie::web::pages
