// The setting minima.gpus.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace minima::control {

inline constexpr std::size_t kMostCards = 64;

// Reads "all", which gives no numbers, or numbers between commas. Returns nullopt for any other text.
inline std::optional<std::vector<int>> cards_in(std::string_view text) {
  std::vector<int> numbers;
  if (text == "all") return numbers;
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto skip_blanks = [&] {
    while (next != end && *next == ' ') ++next;
  };
  while (numbers.size() < kMostCards) {
    skip_blanks();
    const auto [after, error] = std::from_chars(next, end, numbers.emplace_back());
    if (error != std::errc() || numbers.back() < 0) break;
    next = after;
    skip_blanks();
    if (next == end) return numbers;
    if (*next++ != ',') break;
  }
  return std::nullopt;
}

}  // namespace minima::control
