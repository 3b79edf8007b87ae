#pragma once

#include <dassie/client.h>

#include <cstdio>
#include <memory>

namespace dassie::dfs {

/// All that a pattern matches. They are found before any is used, so that a command, or the pipe
/// that it feeds, never meets its own work. Of very many, most wait in a temporary file.
class Matches {
 public:
  Matches(Client& client, std::string_view pattern);

  bool empty() const { return first_.empty(); }
  /// In the order of their paths.
  void for_each(const std::function<void(const Entry&)>& visit);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void spill(Entry entry);

  std::vector<Entry> first_;
  std::unique_ptr<std::FILE, Close> rest_;
  uint64_t spilled_ = 0;
};

}  // namespace dassie::dfs
