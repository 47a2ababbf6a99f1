#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace minima {

// For long loops that run in a backend outside any job: now and then it calls a check, which throws to cancel.
class Interrupts {
 public:
  explicit Interrupts(void (*check)() = [] {}) : check_(check) {}

  void tick() {
    if (++ticks_ == 0) check_();
  }

  // Sorts by a key, ticking at each comparison. What is in order already takes one pass.
  template <class Range, class Key = std::identity>
  void sort(Range& range, Key key = {}) {
    const auto before = [this](const auto& a, const auto& b) {
      tick();
      return a < b;
    };
    if (!std::ranges::is_sorted(range, before, key)) std::ranges::sort(range, before, key);
  }

 private:
  void (*check_)();
  std::uint16_t ticks_ = 0;
};

}  // namespace minima
