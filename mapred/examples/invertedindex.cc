// Lists, for each word, the files that hold it and how often: "hello<tab>a.txt-->4 b.txt-->1".
#include <dassie/mapred.h>

int main(int argc, char** argv) {
  using WordAndFile = std::pair<std::string_view, std::string_view>;
  return dassie::Job<WordAndFile, long>("invertedindex")
      .map([](std::string_view line, auto& out) {
        const std::string_view uri = out.input_file();
        const std::string_view file = uri.substr(uri.rfind('/') + 1);
        for (const std::string_view word : dassie::words(line)) out.emit({word, file}, 1);
      })
      .combine_with(std::plus{})
      .group_by_first()
      .reduce([](const WordAndFile& first, auto& counts, auto& out) {
        std::map<std::string, long> by_file;
        for (const long count : counts) by_file[std::string(counts.key().second)] += count;
        std::string list;
        for (const auto& [file, count] : by_file)
          list.append(list.empty() ? "" : " ")
              .append(file)
              .append("-->")
              .append(std::to_string(count));
        out.emit(first.first, list);
      })
      .run(argc, argv);
}
