// Writes benchmark input to standard output: generate KIND BYTES SEED
#include <algorithm>
#include <cstdio>
#include <format>
#include <functional>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

namespace {

using Random = std::mt19937_64;
using AppendLine = std::function<void(Random&, std::string&)>;

std::string letters(Random& random, size_t count) {
  std::string text(count, 'a');
  for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
  return text;
}

std::string latin_word(Random& random) { return letters(random, 3 + random() % 10); }

/// One to six of the 4,096 characters from U+5000 on, in UTF-8.
std::string chinese_word(Random& random) {
  std::string word;
  for (size_t left = 1 + random() % 6; left > 0; --left) {
    word += '\xe5';
    for (int byte = 0; byte < 2; ++byte) word += static_cast<char>(0x80 + random() % 64);
  }
  return word;
}

/// A million words whose frequencies follow Zipf's law.
class Vocabulary {
 public:
  Vocabulary(Random& random, std::string (*make_word)(Random&)) {
    constexpr size_t kDistinct = 1'000'000;
    std::unordered_set<std::string> seen;
    for (double total = 0; words_.size() < kDistinct;) {
      std::string word = make_word(random);
      if (!seen.insert(word).second) continue;
      words_.push_back(std::move(word));
      cumulative_.push_back(total += 1 / static_cast<double>(words_.size()));
    }
  }

  const std::string& operator()(Random& random) const {
    const double point = static_cast<double>(random() >> 11) * 0x1p-53 * cumulative_.back();
    return words_[std::ranges::lower_bound(cumulative_, point) - cumulative_.begin()];
  }

 private:
  std::vector<std::string> words_;
  std::vector<double> cumulative_;
};

/// Lines of 5 to 15 words.
AppendLine sentences(auto next_word) {
  return [next_word = std::move(next_word)](Random& random, std::string& out) {
    for (size_t left = 5 + random() % 11; left > 0; --left)
      out.append(next_word(random)).push_back(left > 1 ? ' ' : '\n');
  };
}

/// Lines of 100 bytes: a key of 10 letters, a tab, and a value that depends only on the key, so
/// that all correct sorts give the same bytes.
void append_record(Random& random, std::string& out) {
  const std::string key = letters(random, 10);
  out.append(key).push_back('\t');
  for (int copy = 0; copy < 11; ++copy) out.append(key, copy % 3, 8);
  out += '\n';
}

void append_url(Random& random, std::string& out) {
  out += "https://www.example.org/archive/collections/2026/photographs/originals/";
  out.append(letters(random, 5)).append("/index.html\n");
}

void append_reading(Random& random, std::string& out) {
  const uint64_t year = 1900 + random() % 128;
  out += std::format("{}\t{}\n", year, random() % 1'000'000);
}

AppendLine requests(Random& seeded) {
  return [pages = Vocabulary(seeded, latin_word)](Random& random, std::string& out) {
    const uint64_t host = random() % 256;
    out += std::format(
        "192.0.2.{} - - [08/Jan/2027:10:00:00 +0000] \"GET /pages/{}.html HTTP/1.1\" 200 512\n",
        host, pages(random));
  };
}

/// Each person names two of the 50 before them.
AppendLine friendships() {
  return [person = uint64_t{100}](Random& random, std::string& out) mutable {
    out += std::format("person-number-{:020}", ++person);
    for (int count = 0; count < 2; ++count)
      out += std::format(" person-number-{:020}", person - 1 - random() % 50);
    out += '\n';
  };
}

AppendLine lines_of(std::string_view kind, Random& random) {
  if (kind == "words") return sentences(Vocabulary(random, latin_word));
  if (kind == "chinese") return sentences(Vocabulary(random, chinese_word));
  if (kind == "keys") return sentences([](Random& next) { return letters(next, 12); });
  if (kind == "skewed")
    return sentences([](Random& next) { return next() % 10 > 0 ? "frequent" : letters(next, 4); });
  if (kind == "records") return append_record;
  if (kind == "urls") return append_url;
  if (kind == "readings") return append_reading;
  if (kind == "requests") return requests(random);
  if (kind == "friendships") return friendships();
  return nullptr;
}

bool write_lines(uint64_t bytes, Random& random, const AppendLine& append_line) {
  std::string text;
  for (uint64_t written = 0; written < bytes; written += text.size()) {
    text.clear();
    while (text.size() < std::min<uint64_t>(1 << 20, bytes - written)) append_line(random, text);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) return false;
  }
  return std::fflush(stdout) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  Random random(argc == 4 ? std::strtoull(argv[3], nullptr, 10) : 0);
  const AppendLine append_line = lines_of(argc == 4 ? argv[1] : "", random);
  if (!append_line) {
    std::fputs("usage: generate KIND BYTES SEED\n", stderr);
    return 2;
  }
  return write_lines(std::strtoull(argv[2], nullptr, 10), random, append_line) ? 0 : 1;
}
