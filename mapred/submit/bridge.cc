#include "mapred/submit/bridge.h"

#include <dassie/mapred/text.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>

#include "client/local.h"
#include "common/error.h"
#include "common/text.h"
#include "mapred/io/line_reader.h"
#include "mapred/job_settings.h"

namespace dassie::mapred {
namespace {

using detail::Pair;

class StandardOutput final : public detail::OutputFile {
 public:
  void write(std::string_view text) override { file_.write(text); }
  void write(const WritableValue& /*key*/, const WritableValue& /*value*/) override {
    detail::refuse_job("standard output takes only text");
  }
  void close() override { file_.close(); }

 private:
  File file_ = File::duplicate(STDOUT_FILENO, "standard output");
};

class PairsToLines final : public detail::PairSink {
 public:
  PairsToLines(const detail::JobDefinition& job, StandardOutput& output)
      : job_(job), output_(output) {}

 private:
  void consume(std::string_view packed) override {
    std::string lines;
    while (!packed.empty()) {
      const Pair pair = detail::pair_at(packed.data());
      const size_t group = job_.group_size ? job_.group_size(pair.key) : pair.key.size();
      lines += fmt::format("{}\t{}\t{}\n", to_hex(pair.key.substr(0, group)),
                           to_hex(pair.key.substr(group)), to_hex(pair.value));
      packed.remove_prefix(packed_size(pair));
    }
    output_.write(lines);
  }

  const detail::JobDefinition& job_;
  StandardOutput& output_;
};

class LinesToPairs final : public detail::PairSource {
 public:
  explicit LinesToPairs(detail::InputReader& lines) : lines_(lines) {}

 private:
  std::span<const Pair> next_batch() override {
    if (unread_.empty()) unread_ = lines_.next_batch();
    if (unread_.empty()) return {};
    const auto [group, others] = cut(unread_.front().line, '\t');
    const auto [rest, value] = cut(others, '\t');
    unread_ = unread_.subspan(1);
    std::string key = unhex(group) + unhex(rest);
    if (key < key_) detail::refuse_job("the reducer's input is not sorted by its first two fields");
    key_ = std::move(key);
    value_ = unhex(value);
    pair_ = {key_, value_};
    return {&pair_, 1};
  }

  static std::string unhex(std::string_view text) {
    try {
      return boost::algorithm::unhex(std::string(text));
    } catch (const boost::algorithm::hex_decode_error&) {
      detail::refuse_job("the reducer's input is not what this program writes with --mapper");
    }
  }

  detail::InputReader& lines_;
  std::span<const detail::InputRecord> unread_;
  std::string key_;
  std::string value_;
  Pair pair_;
};

}  // namespace

void run_as_filter(const detail::JobDefinition& definition, Arguments arguments) {
  const bool is_mapper = take_front(arguments) == "--mapper";
  const Config settings = take_settings(arguments, definition.defaults);
  if (!arguments.empty()) fail(ErrorKind::kUsage, "only -D may follow --mapper or --reducer");
  const detail::JobDefinition job = definition.under(settings);
  if (job.mappers.size() != 1)
    fail(ErrorKind::kUsage, "only a job with one mapper can run like this");

  detail::Progress progress;
  const char* input_file = std::getenv("mapreduce_map_input_file");
  detail::TaskState state{settings, progress, ".", input_file ? input_file : ""};
  const auto input = reader_of(File::duplicate(STDIN_FILENO, "standard input"));
  LineReader lines(*input, 0, {}, LineFormat::from(is_mapper ? settings : Config()));
  StandardOutput output;
  if (!is_mapper) {
    LinesToPairs pairs(lines);
    job.reduce(state, pairs, output);
  } else if (settings.get("mapreduce.job.reduces", "") == "0") {
    job.mappers.front().run({state, lines, nullptr, &output, 0});
  } else {
    PairsToLines pairs(job, output);
    job.mappers.front().run(
        {state, lines, &pairs, nullptr, job.folds_in_mapper ? JobPolicy(settings).sort_memory : 0});
    pairs.flush();
  }
  output.close();
  for (const auto& [names, value] : state.counters)
    fmt::print(stderr, "reporter:counter:{},{},{}\n", escape_controls(names.first),
               escape_controls(names.second), value);
}

}  // namespace dassie::mapred
