// Counts the requests for each URL in a web server's log, in the common or combined format.
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  return dassie::Job<std::string_view, long>("hits")
      .map([](std::string_view line, auto& out) {
        // The request is the first text in quotes: "GET /index.html HTTP/1.1".
        const std::string_view request = dassie::cut(dassie::cut(line, '"').second, '"').first;
        if (const std::string_view url = dassie::word(request, 1); !url.empty()) {
          out.emit(url, 1);
        } else if (!line.empty()) {
          ++out.counter("Access log", "Malformed lines");
        }
      })
      .reduce_with(std::plus{})
      .run(argc, argv);
}
