// The input formats that are not lines. Each reads the records that start from `start` up to `end`.
#pragma once

#include <dassie/mapred/engine.h>
#include <dassie/streams.h>

#include <memory>

namespace dassie::mapred {

uint64_t fixed_record_size(const Config& settings);

/// `source` is at `start`, where a record starts.
std::unique_ptr<detail::InputReader> read_fixed_records(Source& source, size_t size, uint64_t start,
                                                        uint64_t end);

/// `source` reads on from wherever `file` has been moved to. Numbers come as text, bytes as they
/// are.
std::unique_ptr<detail::InputReader> read_sequence_file(Reader& file, Source& source,
                                                        uint64_t start, uint64_t end);

}  // namespace dassie::mapred
