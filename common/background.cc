#include "common/background.h"

#include <sched.h>

#include "common/log.h"

namespace dassie {

Periodic::Periodic(std::string name, Duration interval, std::function<void()> step)
    : thread_([this, name = std::move(name), interval = std::max(interval, Duration(1)),
               step = std::move(step)](const std::stop_token& stop) {
        std::string last_failure;
        while (!stop.stop_requested()) {
          try {
            step();
            last_failure.clear();
          } catch (const std::exception& error) {
            if (last_failure != error.what()) log::warn("{}: {}", name, error.what());
            last_failure = error.what();
          }
          std::unique_lock lock(mutex_);
          woken_.wait_for(lock, stop, interval, [this] { return pending_; });
          pending_ = false;
        }
      }) {}

void Periodic::wake() {
  const std::scoped_lock lock(mutex_);
  pending_ = true;
  woken_.notify_one();
}

void ThreadPool::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (++unfinished_ > threads_.size() && threads_.size() < most_threads_) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
  task_posted_.notify_one();
}

void ThreadPool::wait_until_at_most(size_t count) {
  std::unique_lock lock(mutex_);
  task_finished_.wait(lock, [&] { return unfinished_ <= count; });
}

void ThreadPool::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (task_posted_.wait(lock, stop, [this] { return !tasks_.empty(); }) &&
         !stop.stop_requested()) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --unfinished_;
    task_finished_.notify_all();
  }
}

void Backoff::pause() {
  std::this_thread::sleep_for(next_);
  next_ = std::min(2 * next_, Duration(1000));
}

unsigned core_count() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace dassie
