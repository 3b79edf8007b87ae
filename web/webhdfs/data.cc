// The operations that Hadoop's namenode redirects to a datanode. Clients count on the two steps, so
// they are redirected here too, to this server.
#include <boost/algorithm/string/predicate.hpp>

#include "client/draft.h"
#include "common/text.h"
#include "web/webhdfs/call.h"

namespace dassie::web::webhdfs {
namespace {

constexpr uint32_t kFileMode = 0644;

/// HttpFS marks it the same way.
bool is_second_step(const Call& call) { return call.flag("data", false); }

void redirect(const Call& call) {
  Url next = call.url;
  std::erase_if(next.query, [](const Url::Parameter& parameter) {
    return boost::iequals(parameter.name, "noredirect") || boost::iequals(parameter.name, "data");
  });
  next.query.push_back({"data", "true"});
  // The name and port by which the client came, which a published port or a tunnel may change.
  std::string host(call.visit.exchange.header("Host"));
  if (host.empty()) host = call.visit.settings.address.to_string();
  const std::string location = "http://" + host + next.to_string();
  if (call.flag("noredirect", false)) {
    call.answer("Location", json::string(location));
  } else {
    call.visit.exchange.answer_with({Status::kTemporaryRedirect, kBytes, {{"Location", location}}},
                                    "");
  }
}

template <void (*kSecondStep)(const Call&)>
void on_existing_file(const Call& call) {
  if (is_second_step(call)) {
    kSecondStep(call);
  } else if (call.visit.status_of(call.path).type() == proto::FileStatus::FILE) {
    redirect(call);
  } else {
    fail(ErrorKind::kNotFound, "Path is not a file: {}", call.path);
  }
}

void open(const Call& call) {
  ReadOptions options;
  options.offset = call.url.number("offset", 0).value_or(0);
  const uint64_t wanted = call.url.number("length", 0).value_or(INT64_MAX);
  options.expected_length = std::clamp<uint64_t>(wanted, 1, options.expected_length);
  const auto fs = call.visit.connect();
  const auto reader = fs->open(call.path, options);
  if (options.offset > 0 && options.offset >= reader->length()) {
    fail(ErrorKind::kIo, "The offset {} is not within the {} bytes of {}", options.offset,
         reader->length(), call.path);
  }
  const uint64_t length = std::min(wanted, reader->length() - options.offset);
  // Browsers then save the file, under the last name in the URL.
  Sink& sink = call.visit.exchange.answer(
      {Status::kOk, kBytes, {{"Content-Disposition", "attachment"}}}, length);
  if (copy(*reader, sink, length) < length) fail(ErrorKind::kIo, "{} has shrunk", call.path);
  sink.close();
}

void checksum(const Call& call) {
  FileChecksum sum = call.visit.connect()->checksum(call.path);
  const size_t length = sum.bytes.size();
  // Hadoop sends the whole of the buffer that holds an MD5 checksum.
  constexpr size_t kBufferBytes = 32;
  if (sum.algorithm.starts_with("MD5")) sum.bytes.resize(kBufferBytes);
  call.answer("FileChecksum",
              {{"algorithm", sum.algorithm}, {"bytes", to_hex(sum.bytes)}, {"length", length}});
}

/// As in HDFS, what has arrived of an interrupted append stays.
void append(const Call& call) {
  const auto fs = call.visit.connect();
  const auto writer = fs->append(call.path);
  try {
    copy(call.visit.exchange.body(), *writer);
  } catch (const Error&) {
    writer->close();
    throw;
  }
  writer->close();
}

/// Refuses at once what would otherwise fail only after the upload, and what HDFS's create refuses
/// but its rename does not.
void check_target(const Call& call, FileSystem& fs, bool overwrite, bool must_exist) {
  const auto old = fs.status(call.path);
  if (!old) {
    if (must_exist) fail(ErrorKind::kNotFound, "Cannot overwrite {}: it does not exist", call.path);
    return;
  }
  if (old->is_directory)
    fail(ErrorKind::kAlreadyExists, "{} already exists as a directory", call.path);
  if (!overwrite) fail(ErrorKind::kAlreadyExists, "{} already exists", call.path);
  if (!fs.may_access(call.path, kMayWrite)) {
    fail(ErrorKind::kAccessDenied, "Permission denied: user {} may not write {}", call.visit.user(),
         call.path);
  }
}

void create(const Call& call) {
  const NewMode mode(call, kFileMode);
  // The flags beyond the first two are hints, which the namenode ignores too.
  const auto flags =
      call.choices("createflag", {"CREATE", "OVERWRITE", "SYNC_BLOCK", "LAZY_PERSIST", "NEW_BLOCK",
                                  "NO_LOCAL_WRITE", "NO_LOCAL_RACK", "SHOULD_REPLICATE",
                                  "IGNORE_CLIENT_LOCALITY"});
  const CreateOptions options{
      .overwrite = call.flag("overwrite", false) || flags.contains("OVERWRITE"),
      .create_parents = call.flag("createparent", true),
      .mode = mode.unmasked,
      .replication = call.url.number("replication", 1, INT16_MAX),
      .block_size = call.url.number("blocksize", 1)};
  if (!is_second_step(call)) {
    redirect(call);
    return;
  }
  Exchange& exchange = call.visit.exchange;
  const auto fs = call.visit.connect(mode.umask);
  check_target(call, *fs, options.overwrite, !flags.empty() && !flags.contains("CREATE"));
  Draft({*fs, call.path, call.path}).write(options, {[&](Writer& writer) {
                                             copy(exchange.body(), writer);
                                           }});
  exchange.answer_with(
      {Status::kCreated, kBytes, {{"Location", fs->uri() + Url{call.path}.to_string()}}}, "");
}

}  // namespace

Operations data_operations() {
  return {{"GET", "OPEN", on_existing_file<open>},
          {"GET", "GETFILECHECKSUM", on_existing_file<checksum>},
          {"POST", "APPEND", on_existing_file<append>},
          {"PUT", "CREATE", create}};
}

}  // namespace dassie::web::webhdfs
