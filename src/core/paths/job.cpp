#include "core/paths/job.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "core/paths/answers/lister.hpp"
#include "core/steps.hpp"
#include "core/stopwatch.hpp"

namespace minima::paths {
namespace {

constexpr double kStepMs = 20;
// Records must be delivered in the order of their searches, so the records of later searches are buffered. A search
// pauses while it has kMostBytesPerSearch buffered, and no new one starts while the finished searches together hold
// kMostWaitingBytes.
constexpr std::size_t kMostBytesPerSearch = std::size_t{4} << 20;
constexpr std::size_t kMostWaitingBytes = std::size_t{32} << 20;

std::unique_ptr<Lister> make_lister(const Problem& problem, const Routing& routing) {
  switch (problem.options.goal) {
    case Goal::costs:
      return make_cost_lister(problem, routing.make_router());
    case Goal::lengths:
      return make_length_lister(problem, routing.make_router());
    case Goal::paths:
      return make_path_lister(problem, routing.make_router());
    case Goal::trees:
      return make_tree_lister(problem, routing.make_router());
    case Goal::edge_stretches:
      return make_stretch_lister(problem, routing.make_router());
    case Goal::alternatives:
      return make_alternative_lister(problem);
    case Goal::weak_components:
    case Goal::strong_components:
      break;
  }
  throw Input::malformed();
}

std::size_t record_bytes(Goal goal) {
  if (is_matrix_goal(goal)) return sizeof(double);
  return goal == Goal::edge_stretches ? sizeof(EdgeStretch) : sizeof(PathRecord);
}

// The searches that threads have taken, and whose records have not all been delivered.
class Searches {
 public:
  Searches(const Problem& problem, Workers& workers, const Routing& routing)
      : problem_(&problem),
        workers_(&workers),
        routing_(&routing),
        threads_(std::min<std::size_t>(workers.count(), problem.searches.size())) {}

  // Runs the searches before number `ready`, and delivers their records.
  Steps run(std::size_t ready, Output& output) {
    ready_ = ready;
    while (true) {
      if (!deliver(output)) {
        const Stopwatch watch;
        workers_->run(threads_.size(), [&](std::size_t thread) { work(threads_[thread], watch); });
        deliver(output);
      }
      output.set_work_done(static_cast<double>(next_ - answers_.size()));
      if (answers_.empty() && next_ == ready_) co_return;
      co_await next_step();
    }
  }

 private:
  struct Answer {
    Records records;
    std::size_t delivered_bytes = 0;
    bool complete = false;
  };

  // The state of one worker thread. It keeps an unfinished search from one step of the job to the next.
  struct ThreadState {
    std::unique_ptr<Lister> lister;
    Answer* answer = nullptr;
    Steps steps;
  };

  // Every thread advances at least once. Otherwise it could starve when other jobs leave it a thread only after the
  // step's time is up.
  void work(ThreadState& thread, const Stopwatch& watch) {
    for (bool first = true; first || watch.elapsed_ms() < kStepMs; first = false) {
      if (thread.answer == nullptr && !take_search(thread)) return;
      if (thread.answer->records.size() >= kMostBytesPerSearch) return;
      if (thread.steps.advance()) continue;

      const std::scoped_lock lock(mutex_);
      thread.answer->complete = true;
      waiting_bytes_ += footprint(*std::exchange(thread.answer, nullptr));
    }
  }

  bool take_search(ThreadState& thread) {
    const std::scoped_lock lock(mutex_);
    if (next_ == ready_ || waiting_bytes_ >= kMostWaitingBytes) return false;
    if (!thread.lister) thread.lister = make_lister(*problem_, *routing_);
    thread.answer = &answers_.emplace_back();
    thread.steps = thread.lister->list(next_++, thread.answer->records);
    return true;
  }

  static std::size_t footprint(const Answer& answer) { return sizeof answer + answer.records.capacity(); }

  // Returns whether there was anything to deliver.
  bool deliver(Output& output) {
    bool has_delivered = false;
    while (!answers_.empty()) {
      Answer& answer = answers_.front();
      const Bytes left = Bytes(answer.records).subspan(answer.delivered_bytes);
      const std::size_t written = output.write(left, record_bytes(problem_->options.goal));
      has_delivered |= written > 0;
      answer.delivered_bytes += written;
      if (written < left.size()) break;
      if (!answer.complete) {
        answer.records.clear();
        answer.delivered_bytes = 0;
        break;
      }
      waiting_bytes_ -= footprint(answer);
      answers_.pop_front();
    }
    return has_delivered;
  }

  const Problem* problem_;
  Workers* workers_;
  const Routing* routing_;
  std::deque<Answer> answers_;
  std::vector<ThreadState> threads_;
  std::mutex mutex_;
  std::size_t next_ = 0;   // the first search that no thread has taken
  std::size_t ready_ = 0;  // the first search that the routing has not made ready yet
  std::size_t waiting_bytes_ = 0;
};

Steps answer(Output& output, const Problem* problem, Workers* workers, std::unique_ptr<Routing> routing) {
  output.expect_work(static_cast<double>(problem->searches.size()));
  Searches searches(*problem, *workers, *routing);
  for (std::size_t ready = 0; ready < problem->searches.size();) {
    if (ready > 0) co_await next_step();
    co_await routing->prepare(ready);
    co_await searches.run(ready, output);
  }
}

}  // namespace

std::unique_ptr<Job> start_job(const Problem& problem, Workers& workers, std::unique_ptr<Routing> routing) {
  return Job::of(answer, &problem, &workers, std::move(routing));
}

}  // namespace minima::paths
