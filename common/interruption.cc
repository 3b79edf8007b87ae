#include "common/interruption.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "common/log.h"

namespace dassie {
namespace {

// A signal handler can reach nothing but globals.
sem_t wake_up;
std::atomic<int> received = 0;

void note_signal(int number) {
  received = number;
  ::sem_post(&wake_up);
}

/// Leaves alone a signal that the program ignores, as under nohup, or handles itself.
void replace_handlers(sighandler_t from, sighandler_t to) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    ::sigaction(number, nullptr, &action);
    if (action.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

OnInterruption::OnInterruption(std::function<void()> clean_up) {
  ::sem_init(&wake_up, 0, 0);
  replace_handlers(SIG_DFL, note_signal);
  watcher_ = std::thread([clean_up = std::move(clean_up)] {
    TEMP_FAILURE_RETRY(::sem_wait(&wake_up));
    replace_handlers(note_signal, SIG_DFL);
    if (received == 0) return;
    try {
      clean_up();
    } catch (const std::exception& error) {
      log::warn("cannot clean up: {}", error.what());
    }
    std::raise(received);
  });
}

OnInterruption::~OnInterruption() {
  ::sem_post(&wake_up);
  watcher_.join();
}

}  // namespace dassie
