// A cluster works on a disk that records each change. For every moment of that work, the disk is
// rebuilt as a power cut could leave it, and a cluster is started on it.

#include <set>

#include "common/bytes.h"
#include "common/error.h"
#include "tests/client/hdfs_files.h"
#include "tests/cluster/checks.h"
#include "tests/disk/faulty_disk.h"

namespace dassie::test {
namespace {

constexpr uint64_t kBlock = 256 * kKiB;

ClusterOptions cluster_in(const std::filesystem::path& home) {
  return {.settings = {{"dfs.namenode.fs-limits.min-block-size", "0"}}, .home = home};
}

/// A file holds a prefix of `written`, of at least `durable` bytes.
struct Promise {
  std::string written;
  size_t durable = 0;
};
using Promises = std::map<std::string, Promise>;

struct Step {
  std::string name;
  /// How many changes the disk had seen when the step returned.
  size_t end;
  Promises promises;
};

/// Does the work, and notes what each step has promised.
class Recording {
 public:
  explicit Recording(const std::function<void(Recording&)>& work) {
    FaultyDisk disk;
    TestCluster running(cluster_in(disk.path()));
    disk_ = &disk;
    cluster_ = &running;
    note("start");
    work(*this);
    changes = disk.changes();
    writer_.reset();
  }

  void create(const std::string& path) {
    writer_ = cluster_->fs().create(path_ = path, {.block_size = kBlock});
    promises_[path] = {};
    note("create " + path);
  }
  void append(const std::string& path) {
    writer_ = cluster_->fs().append(path_ = path);
    note("append to " + path);
  }
  void hflush(size_t count) { write("hflush", count, &Writer::hflush); }
  void hsync(size_t count) { write("hsync", count, &Writer::hsync); }
  void close(size_t count) { write("close", count, &Writer::close); }
  void rename(const std::string& source, const std::string& target) {
    cluster_->fs().rename(source, target, Existing::kReplace);
    promises_[target] = promises_.extract(source).mapped();
    note("rename " + source);
  }
  void truncate(const std::string& path, size_t length) {
    cluster_->fs().truncate(path, length);
    EXPECT_TRUE(eventually([&] { return cluster_->fs().is_closed(path); }));
    promises_[path] = {promises_[path].written.substr(0, length), length};
    note("truncate " + path);
  }
  void restart(const std::string& member) {
    cluster_->restart(member);
    note("restart the " + member);
  }

  std::vector<Change> changes;
  std::vector<Step> steps;

 private:
  void write(const std::string& name, size_t count, void (Writer::*finish)()) {
    const std::string bytes = seeded_bytes(count, steps.size());
    writer_->write(bytes);
    (*writer_.*finish)();
    Promise& promise = promises_[path_];
    promise.written += bytes;
    if (name != "hflush") promise.durable = promise.written.size();
    note(fmt::format("{} {} bytes of {}", name, count, path_));
  }
  void note(std::string name) {
    steps.push_back({std::move(name), disk_->change_count(), promises_});
  }

  FaultyDisk* disk_ = nullptr;
  TestCluster* cluster_ = nullptr;
  std::unique_ptr<Writer> writer_;
  std::string path_;
  Promises promises_;
};

/// What holds while a step is under way, once it has changed the names.
Promises halfway(const Promises& before, Promises after) {
  for (auto& [path, promise] : after) {
    const Promise earlier = before.contains(path) ? before.at(path) : Promise();
    if (earlier.written.starts_with(promise.written)) promise.written = earlier.written;
    if (promise.written.starts_with(earlier.written))
      promise.durable = std::min(promise.durable, earlier.durable);
  }
  return after;
}

using Contents = std::map<std::string, std::string>;

bool keeps(const Contents& found, const Promises& promises) {
  return std::ranges::equal(found, promises, [](const auto& file, const auto& promised) {
    return file.first == promised.first && promised.second.written.starts_with(file.second) &&
           file.second.size() >= promised.second.durable;
  });
}

/// Starts a cluster on the image, and reads each file, which must also take more bytes.
Contents recover(const Image& image) {
  const TemporaryDirectory home("/dev/shm");
  image.write_to(home.path());
  TestCluster cluster(cluster_in(home.path()));
  FileSystem& fs = cluster.fs();
  Contents found;
  for (const Entry& entry : cluster.client().glob("/files/*")) {
    const std::string& path = entry.path.absolute();
    if (!eventually([&] { return fs.recover_lease(path); }))
      fail(ErrorKind::kIo, "{} stays open", path);
    found[path] = fs.open(path)->read_to_end();
    append(fs, path, "more");
    if (!holds(fs, path, found[path] + "more")) fail(ErrorKind::kIo, "{} takes no more", path);
  }
  return found;
}

testing::AssertionResult survives(const Image& image, const std::vector<Promises>& allowed) {
  Contents found;
  const std::string error = error_of([&] { found = recover(image); });
  if (!error.empty()) return testing::AssertionFailure() << error;
  if (std::ranges::any_of(allowed,
                          [&](const Promises& promises) { return keeps(found, promises); }))
    return testing::AssertionSuccess();
  testing::AssertionResult failure = testing::AssertionFailure()
                                     << "a promise is broken; there are";
  for (const auto& [path, bytes] : found)
    failure << ' ' << path << " with " << bytes.size() << " bytes";
  return failure;
}

/// Cuts before each sync and after each step. A cut between two of those can leave nothing that the
/// later one cannot.
void expect_every_cut_survived(const Recording& recording) {
  const std::span changes(recording.changes);
  size_t cuts = 0;
  for (size_t index = 1; index < recording.steps.size(); ++index) {
    const Step& before = recording.steps[index - 1];
    const Step& step = recording.steps[index];
    for (size_t cut = before.end; cut <= step.end; ++cut) {
      if (cut < step.end && !std::holds_alternative<Sync>(changes[cut])) continue;
      const std::vector allowed =
          cut == step.end ? std::vector{step.promises}
                          : std::vector{before.promises, halfway(before.promises, step.promises)};
      for (const auto seed : {std::optional<uint64_t>(), std::optional(++cuts)}) {
        ASSERT_TRUE(survives(Image::after_power_cut(changes.first(cut), seed), allowed))
            << (cut == step.end ? "after " : "in ") << step.name << ", seed " << seed.value_or(0);
      }
    }
  }
  EXPECT_GT(cuts, 2 * recording.steps.size());
  fmt::print("{} cuts in {} steps\n", cuts, recording.steps.size() - 1);
}

TEST(PowerCut, KeepsWhatWasPromisedOfASmallFileThatGrowsLarge) {
  expect_every_cut_survived(Recording([](Recording& work) {
    work.create("/files/small");
    work.hsync(700);
    work.hflush(40'000);
    work.close(1);
    work.append("/files/small");
    work.hflush(30'000);
    work.close(100);
  }));
}

TEST(PowerCut, KeepsWhatWasPromisedOfALargeFile) {
  expect_every_cut_survived(Recording([](Recording& work) {
    work.create("/files/large");
    work.hflush(70'001);
    work.hsync(10);
    work.hflush(3000);
    work.close(kBlock + 1);
    work.append("/files/large");
    work.hflush(5);
    work.close(2000);
  }));
}

TEST(PowerCut, KeepsRenamesAndTruncationsWhole) {
  expect_every_cut_survived(Recording([](Recording& work) {
    work.create("/files/old");
    work.close(100);
    work.create("/files/new");
    work.close(100'000);
    work.restart("namenode");
    work.rename("/files/new", "/files/old");
    work.restart("datanode-1");
    work.truncate("/files/old", 70'003);
  }));
}

TEST(PowerCut, CannotKeepARenameAndLoseTheManifestThatItNames) {
  const Recording recording([](Recording& work) { work.restart("namenode"); });
  const std::span changes(recording.changes);
  for (size_t cut = recording.steps.front().end; cut < changes.size(); ++cut) {
    if (!std::holds_alternative<Sync>(changes[cut])) continue;
    for (uint64_t seed = 1; seed <= 30; ++seed) {
      const Image image = Image::after_power_cut(changes.first(cut), seed);
      std::map<std::string, Inode> store;
      image.walk([&](const std::filesystem::path& path, Inode inode) {
        if (path.parent_path() == "namenode/store") store[path.filename()] = inode;
      });
      const std::string current = image.at(store.at("CURRENT")).bytes;
      ASSERT_TRUE(store.contains(current.substr(0, current.find('\n')))) << current << seed;
    }
  }
}

TEST(PowerCut, BreaksAPromiseIfAnyKindOfSyncIsLeftOut) {
  const Recording recording([](Recording& work) {
    work.create("/files/large");
    work.close(100'000);
  });
  const std::vector allowed{recording.steps.back().promises};
  const Image whole = Image::after_power_cut(recording.changes, std::nullopt);
  ASSERT_TRUE(survives(whole, allowed));
  for (const char* pattern :
       {"namenode/store/.*log", ".*/index/.*log", ".*/blk_[0-9]*", ".*crc", ".*/blocks/[0-9]*"}) {
    std::set<Inode> unsynced;
    whole.walk([&](const std::filesystem::path& path, Inode inode) {
      if (testing::Value(path.string(), testing::MatchesRegex(pattern))) unsynced.insert(inode);
    });
    std::vector<Change> changes = recording.changes;
    std::erase_if(changes, [&](const Change& change) {
      return std::holds_alternative<Sync>(change) &&
             unsynced.contains(std::get<Sync>(change).inode);
    });
    EXPECT_FALSE(survives(Image::after_power_cut(changes, std::nullopt), allowed)) << pattern;
  }
}

}  // namespace
}  // namespace dassie::test
