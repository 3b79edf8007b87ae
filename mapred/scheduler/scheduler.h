#pragma once

#include <memory>

#include "mapred/scheduler/job.h"

namespace dassie::mapred {

/// Shares the workers' slots among jobs. It neither waits nor talks: orders pile up until they are
/// taken. Not thread-safe.
class Scheduler {
 public:
  /// Replaces a worker of the same address.
  void add_worker(WorkerInfo info);
  void remove_worker(const std::string& address);
  std::vector<WorkerInfo> workers() const;
  std::optional<Orders> take_orders(const std::string& address);
  void update(AttemptUpdate update, Instant now);

  void add_job(std::shared_ptr<Job> job) { jobs_.push_back(std::move(job)); }
  /// Takes out the jobs that have a verdict, and tells the workers to drop them.
  std::vector<std::shared_ptr<Job>> take_ended_jobs();

  /// Fills the free slots, each time from the job that holds the fewest.
  void assign(Instant now);

  /// Why a job runs nothing; empty if it does.
  std::string reason_for_waiting(const Job& job) const;

 private:
  struct Occupant {
    std::string attempt;
    std::weak_ptr<Job> job;
  };

  struct Worker {
    WorkerInfo info;
    std::vector<std::optional<Occupant>> slots;
    std::set<std::string> jobs;
    Orders orders;
  };

  bool fill_a_slot(Worker& worker, Instant now);
  void kill_attempt(const std::string& attempt);
  void list_staff();

  std::map<std::string, Worker> workers_;
  Staff staff_;
  /// Longest unserved first.
  std::vector<std::shared_ptr<Job>> jobs_;
};

}  // namespace dassie::mapred
