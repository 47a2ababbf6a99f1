#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "core/budget.hpp"
#include "core/bytes.hpp"
#include "core/stepwise.hpp"

namespace minima {

// A zero-filled array that costs time and memory only for the pages that are touched, which calloc does not promise.
// Its whole size counts against the host budget.
template <Plain T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size)
      : lease_(host_budget(), size * sizeof(T)), memory_(nullptr, Unmap{std::max<std::size_t>(size, 1) * sizeof(T)}) {
    void* const memory =
        mmap(nullptr, memory_.get_deleter().size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    memory_.reset(static_cast<T*>(memory));
    view_ = {memory_.get(), size};
  }

  [[nodiscard]] std::span<T> view() const { return view_; }
  T& operator[](std::size_t index) const { return view_[index]; }

  // Faults in all pages, on all threads. Call it on a new array that will be accessed all over, at random.
  Steps touch_all(Workers& workers) {
    constexpr std::size_t kPerTask = (std::size_t{4} << 20) / sizeof(T);
    if (view_.size() < kPerTask) return {};
    ask_for_large_pages(view_.data(), view_.size_bytes());
    return tasks_in_steps(workers, divide_up(view_.size(), kPerTask), [=, all = view_](std::size_t task) {
      std::ranges::fill(all.subspan(task * kPerTask, std::min(kPerTask, all.size() - (task * kPerTask))), T());
    });
  }

 private:
  struct Unmap {
    std::size_t size_bytes;
    void operator()(T* memory) const { munmap(memory, size_bytes); }
  };

  Lease lease_;
  std::unique_ptr<T, Unmap> memory_;
  std::span<T> view_;
};

}  // namespace minima
