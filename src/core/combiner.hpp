#pragma once

#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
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
    Queue own(1);
    Waiter& me = own.front();
    me.request = &request;
    me.home = &own;
    std::unique_lock lock(mutex_);
    waiting_.splice(waiting_.end(), own);
    me.wake.wait(lock, [&] { return !own.empty() || (!is_busy_ && &waiting_.front() == &me); });
    if (own.empty()) lead(lock, admits, serve);
    if (me.failure) std::rethrow_exception(me.failure);
  }

 private:
  struct Waiter;
  using Queue = std::list<Waiter>;
  struct Waiter {
    Request* request = nullptr;
    Queue* home = nullptr;  // where it returns once it is served
    std::condition_variable wake;
    std::exception_ptr failure;
  };

  template <class Admits, class Serve>
  void lead(std::unique_lock<std::mutex>& lock, const Admits& admits, const Serve& serve) {
    is_busy_ = true;
    Queue batch;
    batch.splice(batch.end(), waiting_, waiting_.begin());
    std::exception_ptr failure;
    try {
      for (auto next = waiting_.begin(); next != waiting_.end();) {
        const auto one = next++;
        if (admits(*one->request)) batch.splice(batch.end(), waiting_, one);
      }
      lock.unlock();
      std::vector<Request*> requests;
      for (const Waiter& waiter : batch) requests.push_back(waiter.request);
      serve(requests);
    } catch (...) {
      failure = std::current_exception();
    }
    if (!lock) lock.lock();
    is_busy_ = false;
    if (!waiting_.empty()) waiting_.front().wake.notify_one();
    while (!batch.empty()) {
      Waiter& served = batch.front();
      served.failure = failure;
      served.home->splice(served.home->end(), batch, batch.begin());
      served.wake.notify_one();
    }
  }

  std::mutex mutex_;
  Queue waiting_;
  bool is_busy_ = false;
};

}  // namespace minima
