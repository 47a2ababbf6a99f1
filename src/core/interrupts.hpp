#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace minima {

// Makes long loops cancellable when they run in a backend, outside any job. It periodically calls a check function,
// which throws to cancel.
class Interrupts {
 public:
  static constexpr std::size_t kPieceItems = 12 << 14;

  explicit Interrupts(void (*check)() = [] {}) : check_(check) {}

  void check_now() const { check_(); }
  void tick() {
    if (++ticks_ == 0) check_();
  }

  // Sorts by a key, and calls tick() at each comparison. A range that is already sorted takes one pass.
  template <class Range, class Key = std::identity>
  void sort(Range& range, Key key = {}) {
    const auto before = [this](const auto& a, const auto& b) {
      tick();
      return a < b;
    };
    if (!std::ranges::is_sorted(range, before, key)) std::ranges::sort(range, before, key);
  }

  // A push_back that can be cancelled while it reallocates a long vector.
  template <class T>
  void append(std::vector<T>& items, const std::type_identity_t<T>& item) const {
    if (items.size() == items.capacity() && items.size() > kPieceItems) double_room(items);
    items.push_back(item);
  }

  template <class T, class Visit>
  void for_each_piece(std::span<T> items, const Visit& visit) const {
    for (std::size_t done = 0; done < items.size(); done += kPieceItems) {
      check_();
      visit(items.subspan(done, std::min(kPieceItems, items.size() - done)));
    }
  }

 private:
  template <class T>
  [[gnu::noinline]] void double_room(std::vector<T>& items) const {
    std::vector<T> larger;
    larger.reserve(2 * items.size());
    for_each_piece(std::span(items),
                   [&](std::span<T> piece) { larger.insert(larger.end(), piece.begin(), piece.end()); });
    items.swap(larger);
  }

  void (*check_)();
  std::uint16_t ticks_ = 0;
};

}  // namespace minima
