#include "tests/disk/image.h"

#include <algorithm>
#include <random>

#include "tests/cluster/run.h"

namespace dassie::test {
namespace {

constexpr uint64_t kSectorBytes = 512;

/// The inodes of which any one's sync makes the change durable.
std::vector<Inode> guardians_of(const Change& change) {
  if (const auto* write = std::get_if<Write>(&change)) return {write->inode};
  if (const auto* resize = std::get_if<Resize>(&change)) return {resize->inode};
  std::vector<Inode> directories;
  if (const auto* relink = std::get_if<Relink>(&change)) {
    for (const Relink::Name& name : relink->names) directories.push_back(name.directory);
  }
  return directories;
}

void apply_torn(Image& image, const Write& write, const std::function<bool()>& survives) {
  const uint64_t end = write.offset + write.bytes.size();
  // The new size may reach the disk without the bytes.
  if (survives() && end > image.at(write.inode).bytes.size()) image.apply(Resize{write.inode, end});
  for (uint64_t start = write.offset; start < end;) {
    const uint64_t stop = std::min(end, (start / kSectorBytes + 1) * kSectorBytes);
    if (survives())
      image.apply(
          Write{write.inode, start, write.bytes.substr(start - write.offset, stop - start)});
    start = stop;
  }
}

}  // namespace

Image Image::after_power_cut(std::span<const Change> changes, std::optional<uint64_t> seed) {
  std::map<Inode, size_t> last_sync;
  for (size_t index = 0; index < changes.size(); ++index) {
    if (const auto* sync = std::get_if<Sync>(&changes[index])) last_sync[sync->inode] = index;
  }
  std::mt19937_64 random(seed.value_or(0));
  constexpr std::array kChances{0.3, 0.6, 0.95};
  std::bernoulli_distribution chance(seed ? kChances.at(random() % kChances.size()) : 0);
  const auto survives = [&] { return chance(random); };

  Image image;
  for (size_t index = 0; index < changes.size(); ++index) {
    const Change& change = changes[index];
    const std::vector<Inode> guardians = guardians_of(change);
    const bool is_durable = guardians.empty() || std::ranges::any_of(guardians, [&](Inode inode) {
                              return last_sync[inode] > index;
                            });
    if (const auto* write = std::get_if<Write>(&change); write && !is_durable) {
      apply_torn(image, *write, survives);
    } else if (is_durable || survives()) {
      image.apply(change);
    }
  }
  return image;
}

void Image::apply(const Change& change) {
  if (const auto* create = std::get_if<Create>(&change)) {
    nodes_[create->inode].mode = create->mode;
  } else if (const auto* write = std::get_if<Write>(&change)) {
    std::string& bytes = nodes_.at(write->inode).bytes;
    bytes.resize(std::max(bytes.size(), write->offset + write->bytes.size()));
    bytes.replace(write->offset, write->bytes.size(), write->bytes);
  } else if (const auto* resize = std::get_if<Resize>(&change)) {
    nodes_.at(resize->inode).bytes.resize(resize->size);
  } else if (const auto* relink = std::get_if<Relink>(&change)) {
    for (const auto& [directory, name, target] : relink->names) {
      nodes_.at(directory).entries[name] = target;
      if (target == 0) nodes_.at(directory).entries.erase(name);
    }
  }
}

void Image::walk(const std::function<void(const std::filesystem::path&, Inode)>& visit,
                 const std::filesystem::path& path, Inode inode) const {
  visit(path, inode);
  for (const auto& [name, child] : at(inode).entries) walk(visit, path / name, child);
}

void Image::write_to(const std::filesystem::path& directory) const {
  walk([&](const std::filesystem::path& path, Inode inode) {
    if (S_ISDIR(at(inode).mode)) {
      std::filesystem::create_directories(directory / path);
    } else {
      write_file(directory / path, at(inode).bytes);
    }
  });
}

}  // namespace dassie::test
