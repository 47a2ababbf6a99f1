#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

namespace minima {

// Lets threads share work that costs little more for many requests than for one. While one batch is served, requests
// gather, and the thread of the oldest then serves the next batch. Nobody waits for a batch to fill.
template <class Request>
class Combiner {
 public:
  // Returns once the request has been served, by this thread or another. The thread whose turn it is offers the waiting
  // requests to admits(request), oldest first, and then calls serve(requests) with its own and the admitted ones. What
  // those two throw reaches the threads of the whole batch.
  template <class Admits, class Serve>
  void submit(Request& request, const Admits& admits, const Serve& serve) {
    Waiter me(request);
    Queue own{&me};
    std::unique_lock lock(mutex_);
    waiting_.splice(waiting_.end(), own);
    const bool is_first = !std::exchange(is_busy_, true);
    lock.unlock();
    if (is_first || me.wait() == Call::lead) lead(admits, serve);
    if (me.failure) std::rethrow_exception(me.failure);
  }

 private:
  enum class Call : std::uint8_t { none, lead, done };

  // It has a mutex of its own, so that those who wake together do not queue for one.
  struct Waiter {
    explicit Waiter(Request& own) : request(&own) {}

    Call wait() {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return call != Call::none; });
      return call;
    }

    void wake(Call why) {
      const std::scoped_lock lock(mutex);
      call = why;
      changed.notify_one();
    }

    Request* request;
    std::exception_ptr failure;
    std::mutex mutex;
    std::condition_variable changed;
    Call call = Call::none;
  };
  using Queue = std::list<Waiter*>;

  template <class Admits, class Serve>
  void lead(const Admits& admits, const Serve& serve) {
    Queue batch;
    std::exception_ptr failure;
    try {
      {
        const std::scoped_lock lock(mutex_);
        batch.splice(batch.end(), waiting_, waiting_.begin());
        for (auto next = waiting_.begin(); next != waiting_.end();) {
          const auto one = next++;
          if (admits(*(*one)->request)) batch.splice(batch.end(), waiting_, one);
        }
      }
      std::vector<Request*> requests;
      requests.reserve(batch.size());
      for (const Waiter* const waiter : batch) requests.push_back(waiter->request);
      serve(requests);
    } catch (...) {
      failure = std::current_exception();
    }
    std::unique_lock lock(mutex_);
    is_busy_ = !waiting_.empty();
    Waiter* const next = is_busy_ ? waiting_.front() : nullptr;
    lock.unlock();
    if (next != nullptr) next->wake(Call::lead);
    for (Waiter* const waiter : batch) {
      waiter->failure = failure;
      waiter->wake(Call::done);
    }
  }

  std::mutex mutex_;
  Queue waiting_;
  bool is_busy_ = false;
};

}  // namespace minima
