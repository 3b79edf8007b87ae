#include "mapred/task/shuffle.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ranges>

#include "common/checksum.h"
#include "common/parallel.h"
#include "mapred/job_settings.h"
#include "mapred/protocols.h"

namespace dassie::mapred {
namespace {

/// A process may have only so many mappings, so small and further segments share one.
constexpr size_t kMostMappings = 4096;
constexpr uint64_t kLeastMappedBytes = 64 * kKiB;

Duration fetch_timeout(const JobSpec& job) {
  return settings_of(job).get_duration("mapreduce.reduce.shuffle.read.timeout",
                                       std::chrono::seconds(30), Duration(1));
}

template <class Step>
auto blaming(const Segment& segment, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw LostMapOutput(segment.map(), error.what());
  }
}

}  // namespace

Shuffle::Mapping::Mapping(const File& file, uint64_t offset, uint64_t length)
    : skipped_(offset % ::getpagesize()),
      size_(skipped_ + length),
      start_(static_cast<char*>(::mmap(nullptr, size_, PROT_READ, MAP_SHARED | MAP_POPULATE,
                                       file.descriptor(), static_cast<off_t>(offset - skipped_)))) {
  if (start_ == MAP_FAILED) fail_errno("cannot map {}", file.name());
}

Shuffle::Mapping::~Mapping() { ::munmap(start_, size_); }

Shuffle::Shuffle(const TaskSetup& setup, const Attempt& attempt, detail::Progress& progress)
    : setup_(setup), timeout_(fetch_timeout(setup.job())) {
  const std::filesystem::path name =
      std::filesystem::path(setup.scratch_directory()) / attempt.id();
  const File copies = File::open(name, O_RDWR | O_CREAT | O_EXCL);
  std::filesystem::remove(name);
  for (const Segment& segment : attempt.segments()) {
    std::string_view& run = runs_.emplace_back();
    if (segment.worker() == setup.worker() && segment.length() >= kLeastMappedBytes &&
        mappings_.size() < kMostMappings) {
      const File file = blaming(segment, [&] { return open_own(segment); });
      run = mappings_.emplace_back(file, segment.offset(), segment.length()).bytes();
      continue;
    }
    for (uint64_t start = 0; start < segment.length(); start += shuffle_protocol::kLargestFetch) {
      const auto length =
          std::min<uint64_t>(shuffle_protocol::kLargestFetch, segment.length() - start);
      copies.write(blaming(segment, [&] { return read_piece(segment, start, length); }));
      ++progress.ticks;
    }
  }

  std::string_view copied;
  if (copies.size() > 0) copied = mappings_.emplace_back(copies, 0, copies.size()).bytes();
  for (const auto& [run, segment] : std::views::zip(runs_, attempt.segments())) {
    if (!run.empty()) continue;
    run = copied.substr(0, segment.length());
    copied.remove_prefix(run.size());
  }

  // Nothing can be merged before this ends, and a lone reducer leaves other cores idle.
  ThreadPool helpers(core_count());
  run_all(helpers, runs_.size(), [&](size_t index) {
    const Segment& segment = attempt.segments(static_cast<int>(index));
    if (crc(CrcType::kCrc32c, runs_[index]) != segment.crc())
      throw LostMapOutput(segment.map(), "it fails its checksum");
    ++progress.ticks;
  });
}

File Shuffle::open_own(const Segment& segment) const {
  File file =
      File::open(std::filesystem::path(setup_.scratch_directory()) / segment.file(), O_RDONLY);
  if (file.size() < segment.offset() + segment.length()) fail(ErrorKind::kIo, "it is cut short");
  return file;
}

std::string Shuffle::read_piece(const Segment& segment, uint64_t start, uint32_t length) {
  if (segment.worker() == setup_.worker()) {
    std::string bytes(length, '\0');
    open_own(segment).read_exactly_at(segment.offset() + start, bytes);
    return bytes;
  }
  rpc::Client& worker =
      workers_
          .try_emplace(segment.worker(),
                       rpc::ClientOptions{.server = net::Endpoint::parse(segment.worker()),
                                          .protocol = shuffle_protocol::kProtocol,
                                          .secret = setup_.secret(),
                                          .timeout = timeout_})
          .first->second;
  SegmentRequest request;
  request.set_job(setup_.job().id());
  request.set_file(segment.file());
  request.set_offset(segment.offset() + start);
  request.set_length(length);
  return std::move(*worker.call(shuffle_protocol::kFetch, request).mutable_bytes());
}

}  // namespace dassie::mapred
