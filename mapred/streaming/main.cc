// `dassie streaming`: puts Hadoop Streaming's options in the terms of any job's.
#include <dassie/mapred/driver.h>

#include <algorithm>

#include "common/arguments.h"
#include "common/error.h"
#include "common/text.h"
#include "mapred/streaming/filter.h"
#include "mapred/streaming/streaming_job.h"
#include "mapred/task/task_process.h"

namespace dassie::streaming {
namespace {

constexpr const char* kUsage =
    "usage: dassie streaming [-D KEY=VALUE]... -input PATH... -output PATH [-mapper COMMAND] "
    "[-combiner COMMAND] [-reducer COMMAND|aggregate|NONE] [-file FILE]... [-files FILE,...] "
    "[-archives FILE,...] [-cmdenv NAME=VALUE]... [-numReduceTasks N] [-partitioner CLASS] "
    "[-inputformat CLASS] [-outputformat CLASS] [--local]";

struct Options {
  std::vector<std::string> inputs;
  std::string output;
  std::vector<std::string> generic;

  void set(std::string_view key, std::string_view value) {
    generic.push_back(fmt::format("-D{}={}", key, value));
  }
  void take(const std::string& option, const std::string& value);
  void take_command(const char* key, const std::string& command);
};

void Options::take_command(const char* key, const std::string& command) {
  if (command.ends_with(".IdentityMapper") || command.ends_with(".IdentityReducer")) return;
  if (command.starts_with("org.apache.hadoop."))
    fail(ErrorKind::kUsage, "the Java class {} cannot run here; name a program", command);
  set(key, command);
}

void Options::take(const std::string& option, const std::string& value) {
  static const std::map<std::string, const char*> kSettings{
      {"-numReduceTasks", "mapreduce.job.reduces"},
      {"-partitioner", kPartitionerKey},
      {"-inputformat", "mapreduce.job.inputformat.class"},
      {"-outputformat", "mapreduce.job.outputformat.class"}};
  static const std::map<std::string, const char*> kCommands{
      {"-mapper", kMapperKey}, {"-combiner", kCombinerKey}, {"-reducer", kReducerKey}};
  static const std::map<std::string, const char*> kGeneric{{"-D", "-D"},
                                                           {"-jobconf", "-D"},
                                                           {"-fs", "-fs"},
                                                           {"-conf", "-conf"},
                                                           {"-file", "-files"},
                                                           {"-files", "-files"},
                                                           {"-cacheFile", "-files"},
                                                           {"-archives", "-archives"},
                                                           {"-cacheArchive", "-archives"}};
  if (option == "-input") {
    inputs.push_back(value);
  } else if (option == "-output") {
    output = value;
  } else if (option == "-cmdenv") {
    generic.push_back(fmt::format("-D{}{}", kVariablePrefix, value));
  } else if (option == "-reducer" && value == "NONE") {
    set("mapreduce.job.reduces", "0");
  } else if (kCommands.contains(option)) {
    take_command(kCommands.at(option), value);
  } else if (kSettings.contains(option)) {
    set(kSettings.at(option), value);
  } else if (kGeneric.contains(option)) {
    generic.insert(generic.end(), {kGeneric.at(option), value});
  } else {
    fail(ErrorKind::kUsage, "there is no option {}; {}", option, kUsage);
  }
}

Options parse(Arguments words) {
  Options options;
  while (!words.empty()) {
    const std::string option = words.front();
    if (option == "--local" || (option.starts_with("-D") && option.size() > 2)) {
      options.generic.push_back(take_front(words));
    } else if (option == "-verbose") {
      words.pop_front();
    } else {
      options.take(option, take_option_value(words));
      // These take several values, as a shell's wildcard gives them.
      while ((option == "-input" || option == "-file") && !words.empty() &&
             !words.front().starts_with('-'))
        options.take(option, take_front(words));
    }
  }
  if (options.inputs.empty() || options.output.empty()) fail(ErrorKind::kUsage, "{}", kUsage);
  return options;
}

int run(int argc, char** argv) {
  if (argc == 2 &&
      std::ranges::count(std::array{"--help", "-help", "-h"}, std::string_view(argv[1])) > 0) {
    fmt::print("{}\n", kUsage);
    return 0;
  }
  detail::JobDefinition definition{.name = "streaming", .adapt = streaming_job};
  definition.defaults.set("mapred.mapper.new-api", "false");
  const AnyJob job(std::move(definition));
  // A task needs nothing but its settings.
  Options options = std::getenv(mapred::kTaskVariable) ? Options() : parse({argv + 1, argv + argc});
  std::vector<char*> arguments{argv[0]};
  for (std::string& word : options.generic) arguments.push_back(word.data());
  return dassie::run(static_cast<int>(arguments.size()), arguments.data(), {&job},
                     [&](Driver& driver) { driver.run(job, options.inputs, options.output); });
}

}  // namespace
}  // namespace dassie::streaming

int main(int argc, char** argv) {
  constexpr int kMisused = 2;
  try {
    return dassie::streaming::run(argc, argv);
  } catch (const std::exception& error) {
    std::fputs(("streaming: " + dassie::escape_controls(error.what()) + '\n').c_str(), stderr);
    return kMisused;
  }
}
