// Hadoop's SequenceFile, version 6: what its reader and writer share.
//
// A header names the classes and the codec, and ends in a random marker. Records, or compressed
// blocks of them, follow; between some of them the marker recurs, so a reader can start anywhere.
#pragma once

#include <dassie/writable.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace dassie::sequence_file {

inline constexpr std::string_view kMagic = "SEQ\x06";
inline constexpr size_t kMarkerBytes = 16;
/// Stands where a record's length would, before the marker.
inline constexpr std::string_view kMarkerEscape = "\xff\xff\xff\xff";

std::string class_name(Writable type);
/// Throws kUnsupported for any other class.
Writable writable_named(std::string_view name);

/// Hadoop's integers of one to nine bytes.
void append_vlong(std::string& out, int64_t value);
size_t vlong_size(char first_byte);
/// Throws if the bytes end first.
int64_t take_vlong(std::string_view& bytes);

/// A value as the file holds it.
std::string serialize(const WritableValue& value);

enum class BytesAs { kThemselves, kHex };
/// Appends a serialized value as Java's toString() shows it, except for what `bytes_as` says. With
/// kThemselves, a NullWritable is empty.
void append_as_text(std::string& out, Writable type, std::string_view serialized, BytesAs bytes_as);

[[noreturn]] void refuse_damaged();

}  // namespace dassie::sequence_file
