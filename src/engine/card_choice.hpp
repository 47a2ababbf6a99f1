// Which cards a call gets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "core/job.hpp"

namespace minima::engine {

struct CardLoad {
  std::uint32_t calls = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t resident_bytes = 0;  // which a call may evict

  [[nodiscard]] std::uint64_t room_bytes() const { return free_bytes + resident_bytes; }
};

// The order in which a call tries the cards: the least busy first, and of those the emptiest. One with far less
// room than another is left out, since a search would crawl through it in small pieces.
inline std::vector<std::size_t> order_of_trying(std::span<const CardLoad> cards) {
  std::vector<std::size_t> order(cards.size());
  std::iota(order.begin(), order.end(), 0);
  const std::uint64_t most_room = std::ranges::max(cards, {}, &CardLoad::room_bytes).room_bytes();
  std::erase_if(order, [&](std::size_t i) { return cards[i].room_bytes() < most_room / 16; });
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::tuple(cards[i].calls, ~cards[i].free_bytes, i); });
  return order;
}

// Data that stays, such as an index, goes to the emptiest card however busy that is now.
inline std::size_t home_among(std::span<const CardLoad> cards) {
  return static_cast<std::size_t>(std::ranges::max_element(cards, {}, &CardLoad::free_bytes) - cards.begin());
}

// Each card of a search uploads all its data, so it must get at least as much work as that takes.
inline std::size_t cards_worth_using(const Cost& cost, std::size_t usable) {
  constexpr double kLeastShareMs = 50;
  const double shares = cost.shared_ms / std::max(kLeastShareMs, cost.gpu_ms - cost.shared_ms);
  return static_cast<std::size_t>(std::clamp(shares, 1.0, static_cast<double>(usable)));
}

}  // namespace minima::engine
