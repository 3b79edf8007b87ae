#include "mapred/task/run_writer.h"

#include <fcntl.h>

#include "common/checksum.h"

namespace dassie::mapred {

RunWriter::RunWriter(const std::filesystem::path& directory, Segment origin)
    : file_(File::open(directory / origin.file(), O_WRONLY | O_CREAT | O_EXCL)),
      open_(std::move(origin)) {}

void RunWriter::end_segment(uint32_t reducer) {
  flush();
  if (written_ == open_.offset()) return;
  open_.set_reducer(reducer);
  open_.set_length(written_ - open_.offset());
  segments_.push_back(open_);
  open_.set_offset(written_);
  open_.clear_crc();
}

void RunWriter::consume(std::string_view packed) {
  file_.write(packed);
  open_.set_crc(crc(CrcType::kCrc32c, packed, open_.crc()));
  written_ += packed.size();
}

}  // namespace dassie::mapred
