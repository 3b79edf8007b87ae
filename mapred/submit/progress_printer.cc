#include "mapred/submit/progress_printer.h"

#include <fmt/core.h>
#include <unistd.h>

namespace dassie::mapred {

ProgressPrinter::ProgressPrinter() : is_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressPrinter::~ProgressPrinter() {
  if (is_terminal_ && !line_.empty()) std::fputc('\n', stderr);
}

void ProgressPrinter::show(const JobReport& report) {
  const bool is_running = report.state() == JobReport::RUNNING;
  const bool waits = is_running && !report.diagnosis().empty();
  const std::string line =
      fmt::format("map {}% reduce {}%{}", report.map_percent(), report.reduce_percent(),
                  waits ? ", waiting: " + report.diagnosis() : "");
  const bool is_due = is_terminal_ || !is_running || line_.empty() ||
                      SteadyClock::now() - printed_ >= std::chrono::seconds(1);
  if (line == line_ || !is_due) return;
  std::fputs((is_terminal_ ? "\r\x1b[K" + line : line + '\n').c_str(), stderr);
  line_ = line;
  printed_ = SteadyClock::now();
}

}  // namespace dassie::mapred
