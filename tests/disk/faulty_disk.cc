#include "tests/disk/faulty_disk.h"

#include <fuse_lowlevel.h>
#include <poll.h>
#include <unistd.h>

#include <climits>
#include <utility>

#include "common/error.h"

namespace dassie::test {

/// The disk's answers to the kernel. Each either replies and returns 0, or returns an error number.
class FaultyDisk::State {
 public:
  static fuse_lowlevel_ops operations() {
    return {.lookup = call<&State::look_up>,
            .getattr = call<&State::get_attributes>,
            .setattr = call<&State::set_attributes>,
            .mkdir = call<&State::make_directory>,
            .unlink = call<&State::remove>,
            .rmdir = call<&State::remove>,
            .rename = call<&State::rename>,
            .open = call<&State::open>,
            .read = call<&State::read>,
            .write = call<&State::write>,
            .fsync = call<&State::sync>,
            .readdir = call<&State::list>,
            .fsyncdir = call<&State::sync>,
            .statfs = call<&State::measure>,
            .create = call<&State::create>};
  }

  uint64_t used() const {
    uint64_t total = 0;
    image_.walk([&](const auto& /*path*/, Inode inode) { total += image_.at(inode).bytes.size(); });
    return total;
  }

  Faults faults;
  std::vector<Change> changes;

 private:
  template <auto Answer, class... Arguments>
  static void call(fuse_req_t request, Arguments... arguments) {
    State& state = *static_cast<State*>(fuse_req_userdata(request));
    const int error = state.faults.is_dead ? EIO : (state.*Answer)(request, arguments...);
    if (error != 0) fuse_reply_err(request, error);
  }

  /// A reply fails only if its caller has gone.
  static int done(int /*status*/) { return 0; }

  void record(Change change) {
    image_.apply(change);
    changes.push_back(std::move(change));
  }

  Inode find(Inode directory, const char* name) const {
    const auto& entries = image_.at(directory).entries;
    return entries.contains(name) ? entries.at(name) : 0;
  }

  bool is_named(Inode inode, const std::optional<std::string>& part) {
    return part && names_[inode].contains(*part);
  }

  uint64_t room() const { return faults.capacity - std::min(faults.capacity, used()); }

  fuse_entry_param describe(Inode inode) const {
    fuse_entry_param entry{.ino = inode};
    entry.attr.st_ino = inode;
    entry.attr.st_mode = image_.at(inode).mode;
    entry.attr.st_nlink = 1;
    entry.attr.st_uid = ::geteuid();
    entry.attr.st_size = std::ssize(image_.at(inode).bytes);
    entry.attr.st_blksize = kBlockBytes;
    return entry;
  }

  fuse_entry_param add(Inode directory, const char* name, mode_t mode) {
    const Inode inode = image_.unused_inode();
    names_[inode] = name;
    record(Create{inode, mode});
    record(Relink{{{directory, name, inode}}});
    return describe(inode);
  }

  int look_up(fuse_req_t request, fuse_ino_t directory, const char* name) {
    if (find(directory, name) == 0) return ENOENT;
    const fuse_entry_param entry = describe(find(directory, name));
    return done(fuse_reply_entry(request, &entry));
  }

  int get_attributes(fuse_req_t request, fuse_ino_t inode, fuse_file_info* /*file*/) {
    const fuse_entry_param entry = describe(inode);
    return done(fuse_reply_attr(request, &entry.attr, 0));
  }

  int set_attributes(fuse_req_t request, fuse_ino_t inode, struct stat* wanted, int which,
                     fuse_file_info* file) {
    if ((which & FUSE_SET_ATTR_SIZE) != 0)
      record(Resize{inode, static_cast<uint64_t>(wanted->st_size)});
    return get_attributes(request, inode, file);
  }

  int make_directory(fuse_req_t request, fuse_ino_t directory, const char* name, mode_t mode) {
    const fuse_entry_param entry = add(directory, name, S_IFDIR | mode);
    return done(fuse_reply_entry(request, &entry));
  }

  int create(fuse_req_t request, fuse_ino_t directory, const char* name, mode_t mode,
             fuse_file_info* file) {
    const fuse_entry_param entry = add(directory, name, mode);
    return done(fuse_reply_create(request, &entry, file));
  }

  int remove(fuse_req_t request, fuse_ino_t directory, const char* name) {
    if (find(directory, name) == 0) return ENOENT;
    if (!image_.at(find(directory, name)).entries.empty()) return ENOTEMPTY;
    record(Relink{{{directory, name, 0}}});
    return done(fuse_reply_err(request, 0));
  }

  int rename(fuse_req_t request, fuse_ino_t directory, const char* name, fuse_ino_t new_directory,
             const char* new_name, unsigned /*flags*/) {
    record(Relink{{{directory, name, 0}, {new_directory, new_name, find(directory, name)}}});
    return done(fuse_reply_err(request, 0));
  }

  int open(fuse_req_t request, fuse_ino_t inode, fuse_file_info* file) {
    if ((file->flags & O_TRUNC) != 0) record(Resize{inode, 0});
    return done(fuse_reply_open(request, file));
  }

  int read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
           fuse_file_info* /*file*/) {
    if (is_named(inode, faults.unreadable)) return EIO;
    const std::string_view all = image_.at(inode).bytes;
    const std::string_view part = all.substr(std::min<size_t>(offset, all.size()), size);
    return done(fuse_reply_buf(request, part.data(), part.size()));
  }

  int write(fuse_req_t request, fuse_ino_t inode, const char* bytes, size_t size, off_t offset,
            fuse_file_info* /*file*/) {
    if (offset + size > image_.at(inode).bytes.size() + room()) return ENOSPC;
    record(Write{inode, static_cast<uint64_t>(offset), {bytes, size}});
    return done(fuse_reply_write(request, size));
  }

  int sync(fuse_req_t request, fuse_ino_t inode, int /*data_only*/, fuse_file_info* /*file*/) {
    if (is_named(inode, faults.unsyncable)) return EIO;
    record(Sync{inode});
    return done(fuse_reply_err(request, 0));
  }

  /// An entry's inode serves as its position, which stays right while others are removed.
  int list(fuse_req_t request, fuse_ino_t directory, size_t size, off_t after,
           fuse_file_info* /*file*/) {
    std::map<Inode, std::string> rest;
    for (const auto& [name, inode] : image_.at(directory).entries) {
      if (std::cmp_greater(inode, after)) rest[inode] = name;
    }
    std::string reply(size, '\0');
    size_t filled = 0;
    for (const auto& [inode, name] : rest) {
      const fuse_entry_param entry = describe(inode);
      const size_t needed = fuse_add_direntry(request, &reply[filled], size - filled, name.c_str(),
                                              &entry.attr, static_cast<off_t>(inode));
      if (needed > size - filled) break;
      filled += needed;
    }
    return done(fuse_reply_buf(request, reply.data(), filled));
  }

  int measure(fuse_req_t request, fuse_ino_t /*inode*/) {
    const struct statvfs space{.f_bsize = kBlockBytes,
                               .f_frsize = kBlockBytes,
                               .f_blocks = faults.capacity / kBlockBytes,
                               .f_bfree = room() / kBlockBytes,
                               .f_bavail = room() / kBlockBytes,
                               .f_namemax = NAME_MAX};
    return done(fuse_reply_statfs(request, &space));
  }

  static constexpr int kBlockBytes = 4096;
  Image image_;
  /// The names under which inodes were made.
  std::map<Inode, std::string> names_;
};

FaultyDisk::FaultyDisk() : state_(std::make_unique<State>()) {
  fuse_args arguments{};
  for (const char* word : {"faulty-disk", "-oauto_unmount"}) fuse_opt_add_arg(&arguments, word);
  const fuse_lowlevel_ops operations = State::operations();
  session_ = fuse_session_new(&arguments, &operations, sizeof operations, state_.get());
  fuse_opt_free_args(&arguments);
  if (!session_ || fuse_session_mount(session_, path().c_str()) != 0)
    fail(ErrorKind::kIo, "cannot mount a test disk; this test needs /dev/fuse");
  thread_ = std::jthread([this](const std::stop_token& stop) {
    constexpr int kPollMs = 20;
    fuse_buf request{};  // NOLINT(bugprone-invalid-enum-default-initialization): no flag is 0.
    for (pollfd watch{fuse_session_fd(session_), POLLIN, 0}; !stop.stop_requested();) {
      if (::poll(&watch, 1, kPollMs) <= 0 || fuse_session_receive_buf(session_, &request) <= 0)
        continue;
      const std::scoped_lock lock(mutex_);
      fuse_session_process_buf(session_, &request);
    }
    std::free(request.mem);
  });
}

FaultyDisk::~FaultyDisk() {
  thread_ = {};
  fuse_session_unmount(session_);
  fuse_session_destroy(session_);
}

void FaultyDisk::set_faults(Faults faults) {
  const std::scoped_lock lock(mutex_);
  state_->faults = std::move(faults);
}

uint64_t FaultyDisk::used() const {
  const std::scoped_lock lock(mutex_);
  return state_->used();
}

size_t FaultyDisk::change_count() const {
  const std::scoped_lock lock(mutex_);
  return state_->changes.size();
}

std::vector<Change> FaultyDisk::changes() const {
  const std::scoped_lock lock(mutex_);
  return state_->changes;
}

}  // namespace dassie::test
