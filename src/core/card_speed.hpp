// What cost estimates and the sizes of launches know of the GPU. Cards differ a hundredfold in float64 speed.
#pragma once

#include <atomic>

namespace minima {

// The values are those of an H100 until the engine has found its card, so that a fast card is looked for.
struct CardSpeed {
  std::atomic<double> multiprocessors = 132;
  std::atomic<double> float64_per_ms = 16.7e9;  // operations, of which a fused multiply-add is one
};

inline CardSpeed& card_speed() {
  static CardSpeed speed;
  return speed;
}

}  // namespace minima
