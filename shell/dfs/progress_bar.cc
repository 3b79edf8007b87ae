#include "shell/dfs/progress_bar.h"

#include <unistd.h>

#include <cmath>

#include "shell/dfs/output.h"

namespace dassie::dfs {
namespace {

constexpr Duration kInterval{250};
constexpr size_t kBarWidth = 24;
constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(std::function<uint64_t()> measure_total)
    : measure_total_(std::move(measure_total)) {
  if (::isatty(STDERR_FILENO) != 0)
    drawer_.emplace("showing progress", kInterval, [this] { draw(); });
}

ProgressBar::~ProgressBar() {
  drawer_.reset();
  if (total_) std::fputs(kClearLine, stderr);
}

void ProgressBar::draw() {
  const auto elapsed = std::chrono::duration_cast<Duration>(SteadyClock::now() - started_);
  if (elapsed < kInterval || done_ == 0) return;
  if (!total_) {
    total_ = 0;  // And so it stays, if measuring fails.
    total_ = measure_total_();
  }
  fmt::print(stderr, "{}{}", kClearLine, line(done_, *total_, elapsed));
}

std::string ProgressBar::line(uint64_t done, uint64_t total, Duration elapsed) {
  const double rate = static_cast<double>(done) / std::chrono::duration<double>(elapsed).count();
  std::string speed = fmt::format("{} at {}/s", human_size(done), human_size(std::llround(rate)));
  if (total < done || done == 0) return speed;
  const int64_t seconds_left = std::llround(static_cast<double>(total - done) / rate);
  return fmt::format("[{:<{}}] {:>3}%  {}, {}:{:02} left",
                     std::string(kBarWidth * done / total, '#'), kBarWidth, 100 * done / total,
                     speed, seconds_left / 60, seconds_left % 60);
}

}  // namespace dassie::dfs
