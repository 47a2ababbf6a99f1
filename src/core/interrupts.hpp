#pragma once

#include <cstdint>

namespace minima {

// For long loops that run in a backend outside any job: now and then it calls a check, which throws to cancel.
class Interrupts {
 public:
  explicit Interrupts(void (*check)() = [] {}) : check_(check) {}

  void tick() {
    if (++ticks_ == 0) check_();
  }

 private:
  void (*check_)();
  std::uint16_t ticks_ = 0;
};

}  // namespace minima
