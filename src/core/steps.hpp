#pragma once

#include <coroutine>
#include <memory>

namespace minima {

// A coroutine for long work. It says `co_await next_step()` wherever it may be interrupted, and each advance() runs it
// to the next such point. `co_await` on another Steps runs that one to its end, and its steps become steps of the outer
// coroutine.
//
// The coroutine does nothing until it is advanced, so its reference parameters must outlive it. Destroying it abandons
// the work.
class Steps {
 public:
  // NOLINTBEGIN(readability-convert-member-functions-to-static): the language calls them on the object
  struct promise_type {
    Steps get_return_object() { return Steps(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    [[noreturn]] void unhandled_exception() { throw; }

    Steps* awaited = nullptr;
  };

  bool await_ready() { return !advance(); }
  void await_suspend(std::coroutine_handle<promise_type> outer) { outer.promise().awaited = this; }
  void await_resume() {}
  // NOLINTEND(readability-convert-member-functions-to-static)

  Steps() = default;

  // Runs one step, and tells whether there is more to do.
  bool advance() {  // NOLINT(misc-no-recursion): as deep as the coroutines are nested
    if (!frame_) return false;
    const Handle handle = Handle::from_address(frame_.get());
    Steps*& awaited = handle.promise().awaited;
    if (awaited != nullptr && awaited->advance()) return true;
    awaited = nullptr;
    handle.resume();
    if (handle.done()) frame_.reset();
    return frame_ != nullptr;
  }

  // Runs all the remaining steps. `between` may throw to cancel.
  template <class Between = void (*)()>
  void finish(const Between& between = [] {}) {
    while (advance()) between();
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  struct Destroy {
    void operator()(void* frame) const { Handle::from_address(frame).destroy(); }
  };

  explicit Steps(Handle handle) : frame_(handle.address()) {}

  std::unique_ptr<void, Destroy> frame_;
};

inline std::suspend_always next_step() { return {}; }

}  // namespace minima
