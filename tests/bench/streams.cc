// usage: streams write|hflush|read|pread URI BYTES COUNT DIGEST-FILE
//
// Reads or writes COUNT pieces of a file with the client library, and prints the seconds.
#include <dassie/client.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>

namespace {

void write_pieces(const dassie::Path& path, std::string& buffer, uint64_t count, bool flushes) {
  const auto file = path.fs().create(path.absolute(), {.replication = 1});
  for (uint64_t index = 0; index < count; ++index) {
    std::ranges::fill(buffer, static_cast<char>(index));
    file->write(buffer);
    if (flushes) file->hflush();
  }
  file->close();
}

uint64_t read_pieces(const dassie::Path& path, std::string& buffer, uint64_t count, bool jumps) {
  const auto file = path.fs().open(path.absolute());
  std::mt19937_64 random(count);
  uint64_t digest = 0;
  for (uint64_t index = 0; index < count; ++index) {
    if (jumps) {
      file->read_at(random() % (file->length() - buffer.size() + 1), buffer);
    } else {
      file->read_fully(buffer);
    }
    digest = 31 * digest + buffer.front() + buffer.back();
  }
  return digest;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument("usage: streams VERB URI BYTES COUNT DIGEST-FILE");
  const std::string verb = argv[1];
  dassie::Client client({});
  const dassie::Path path = client.path(argv[2]);
  std::string buffer(std::stoul(argv[3]), '\0');
  const uint64_t count = std::stoul(argv[4]);
  path.fs().status(path.absolute());

  uint64_t digest = 0;
  const auto started = std::chrono::steady_clock::now();
  if (verb == "write" || verb == "hflush") {
    write_pieces(path, buffer, count, verb == "hflush");
  } else {
    digest = read_pieces(path, buffer, count, verb == "pread");
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
  std::cout << taken.count() << '\n';
  std::ofstream(argv[5]) << digest << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
