// Orders lines by the text before their first tab. Each part is sorted by itself.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, std::string_view>("sort")
      .map([](std::string_view key, std::string_view value, auto& out) { out.emit(key, value); })
      .run(argc, argv);
}
