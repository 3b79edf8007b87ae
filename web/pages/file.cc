#include "client/codec/codec.h"
#include "client/hdfs/convert.h"
#include "client/mode.h"
#include "common/text.h"
#include "common/time_text.h"
#include "common/transfer/names.h"
#include "web/pages/pages.h"
#include "web/webhdfs/webhdfs.h"

namespace dassie::web::pages {
namespace {

constexpr size_t kTextPreviewBytes = 32 * kKiB;
constexpr size_t kBinaryPreviewBytes = 512;
constexpr size_t kBytesPerDumpLine = 16;

std::string hex_dump(std::string_view bytes) {
  std::string dump;
  for (size_t offset = 0; offset < bytes.size(); offset += kBytesPerDumpLine) {
    std::string digits;
    std::string letters;
    for (const char byte : bytes.substr(offset, kBytesPerDumpLine)) {
      digits += to_hex({&byte, 1}) + ' ';
      letters += std::isprint(static_cast<unsigned char>(byte)) != 0 ? byte : '.';
    }
    dump += fmt::format("{:04x}  {:{}} {}\n", offset, digits, 3 * kBytesPerDumpLine, letters);
  }
  return dump;
}

Html preview(const Visit& visit, const std::string& path) {
  const auto fs = visit.connect();
  const auto reader = fs->open(path, {.expected_length = kTextPreviewBytes});
  const Codec* codec = codec_of_file(path);
  // The byte beyond tells whether there is more.
  std::string start(kTextPreviewBytes + 1, '\0');
  start.resize(codec ? codec->decompress(*reader)->read_fully(start) : reader->read_fully(start));
  if (start.empty()) return note("The file is empty.");
  const bool is_binary = start.contains('\0');
  const size_t limit = is_binary ? kBinaryPreviewBytes : kTextPreviewBytes;
  const std::string shown = start.substr(0, limit);
  // A parser drops a newline that follows the tag.
  Html content("<pre class=\"panel\" id=\"preview\" tabindex=\"0\">\n{}</pre>",
               is_binary ? hex_dump(shown) : shown);
  if (start.size() > limit)
    content += note(fmt::format("These are the first {}.", size_text(limit)));
  if (codec) content += note(fmt::format("Decompressed with {}.", codec->name));
  return content;
}

Html block_row(const proto::LocatedBlock& block) {
  Html places = block.corrupt() ? badge("damaged") : Html();
  if (block.nodes().empty()) places = badge("missing");
  for (const proto::Datanode& node : block.nodes())
    places +=
        Html(R"(<span class="badge">{}</span> )", transfer::transfer_address(node).to_string());
  return Html(R"(<tr><td><code>{}</code><td class="number">{}<td class="number">{})"
              R"(<td class="name">{})",
              transfer::block_name(block.block().id()),
              count_text(static_cast<int64_t>(block.offset())), size_text(block.block().length()),
              places);
}

Html blocks(Visit& visit, const std::string& path, const FileStatus& status) {
  const uint64_t from = visit.url.number("offset", 0).value_or(0);
  const proto::LocatedBlocks located = visit.locate(path, from, kRowsPerPage * status.block_size);
  Html rows;
  uint64_t end = from;
  for (const proto::LocatedBlock& block : located.blocks()) {
    rows += block_row(block);
    end = block.offset() + block.block().length();
  }
  Html content = rows.empty() ? note("It has no blocks.")
                              : table({"Block", ">Offset", ">Size", "Datanodes"}, rows);
  if (located.under_construction()) content += note("The file is still being written.");
  const std::string next = link_to(kFilesPrefix, path, {{"offset", std::to_string(end)}});
  content +=
      pager(from == 0 ? "" : link_to(kFilesPrefix, path), end < located.file_length() ? next : "");
  return content;
}

/// A file that cannot be read still has the rest of its page.
template <class Part>
Html or_reason(const Part& part) {
  try {
    return part();
  } catch (const Error& error) {
    return Html(R"(<p class="problem">{}</p>)", error.what());
  }
}

}  // namespace

Html file_details(Visit& visit, const std::string& path, const proto::FileStatus& status) {
  const FileStatus file = hdfs::from_wire(status);
  return Html(
      R"(<p class="tools"><a class="button" href="{}">Download</a></p>{}{}{})",
      link_to(webhdfs::kPrefix, path, {{"op", "OPEN"}, {"data", "true"}}),
      facts({{"Size", Html("{}", size_text(file.length))},
             {"Replicas", Html("{}", file.replication)},
             {"Block size", Html("{}", size_text(file.block_size))},
             {"Owner", Html("{}:{}", file.owner, file.group)},
             {"Mode", Html("<code>{}{}</code>", mode_text(file.mode), file.has_acl ? "+" : "")},
             {"Modified", Html("{}", time_text(file.modified_ms))}}),
      section("Preview", or_reason([&] { return preview(visit, path); })),
      section("Blocks", or_reason([&] { return blocks(visit, path, file); })));
}

}  // namespace dassie::web::pages
