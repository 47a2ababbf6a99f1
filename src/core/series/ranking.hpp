// A priority queue of windows: the least key comes first, and on a tie the earliest window. Keys may be raised, and
// windows dropped, while it is in use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "core/range.hpp"
#include "core/series/question.hpp"
#include "core/stepwise.hpp"

namespace minima::series {

// The heap holds one lower bound for each block of windows, so finding the best few costs little more than one pass
// over the keys.
class Ranking {
 public:
  // A key that is NaN or infinite is left out. The caller may raise any key at any time.
  explicit Ranking(std::span<double> keys) : keys_(keys) {}

  Steps build() {
    return in_weighed_steps(divide_up(keys_.size(), kBlock), [this](std::size_t block) {
      push(best_in(block));
      return kBlock;
    });
  }

  // The window with the least key, if any is left. It is not removed, and stays the best until its key is raised.
  std::optional<std::uint32_t> best() {
    while (!heap_.empty()) {
      const Entry present = best_in(heap_.top().second / kBlock);
      if (present == heap_.top()) return present.second;
      heap_.pop();
      push(present);
    }
    return std::nullopt;
  }

  // Returns the windows that it drops.
  Range drop_around(std::uint32_t window, std::uint32_t reach) {
    const Range around =
        Range{window - std::min(window, reach), window + reach + 1}.below(static_cast<std::uint32_t>(keys_.size()));
    std::ranges::fill(keys_.subspan(around.begin, around.size()), kInfinity);
    return around;
  }

 private:
  using Entry = std::pair<double, std::uint32_t>;
  static constexpr std::size_t kBlock = 128;

  [[nodiscard]] Entry best_in(std::size_t block) const {
    Entry best{kInfinity, 0};
    for (std::size_t i = block * kBlock; i < std::min((block + 1) * kBlock, keys_.size()); ++i) {
      if (keys_[i] < best.first) best = {keys_[i], static_cast<std::uint32_t>(i)};
    }
    return best;
  }

  void push(Entry entry) {
    if (entry.first < kInfinity) heap_.push(entry);
  }

  std::span<double> keys_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
};

}  // namespace minima::series
