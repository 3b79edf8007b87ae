#pragma once

#include <dassie/mapred/engine.h>

namespace dassie::streaming {

/// The settings that hold the commands. Without one, lines or pairs pass through as they are.
inline constexpr const char* kMapperKey = "stream.map.streamprocessor";
inline constexpr const char* kCombinerKey = "stream.combine.streamprocessor";
inline constexpr const char* kReducerKey = "stream.reduce.streamprocessor";
inline constexpr const char* kPartitionerKey = "mapred.partitioner.class";

/// The steps of the job that the settings describe.
detail::JobDefinition streaming_job(const Config& settings);

}  // namespace dassie::streaming
