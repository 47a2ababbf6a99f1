// A series job's input and its result records. A window is known by the index of its first sample, from 0.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "core/input.hpp"

namespace minima::series {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr std::uint32_t kNoWindow = 0xffffffff;
inline constexpr std::uint32_t kLeastSize = 3;

// A sample is NaN for a gap, or 0, or has a magnitude between these two limits. So no square overflows or underflows.
inline constexpr double kLeastMagnitude = 1e-100;
inline constexpr double kMostMagnitude = 1e100;

enum class Goal : std::uint8_t {
  profile,  // a Match for each window, in order
  motifs,   // motifs, discords and matches give up to k Matches, best first
  discords,
  matches,  // `other` is the pattern, and a Match has no `nearest`
};

struct Options {
  Goal goal = Goal::profile;
  bool normalized = true;
  std::uint32_t size = 0;
  std::uint32_t k = kNoWindow;
  double max_distance = kInfinity;
};

struct Match {
  std::uint32_t start;
  std::uint32_t nearest;  // kNoWindow, with an infinite distance, if there is none
  double distance;

  bool operator==(const Match&) const = default;
};

// In the input, the options come first, then the series, and then `other` if there is one.
struct Question {
  Options options;
  std::span<const double> series;
  std::optional<std::span<const double>> other;

  static Question read(Input input) {
    Question question{
        .options = input.next_value<Options>(), .series = input.next_array<double>(), .other = std::nullopt};
    if (!input.at_end()) question.other = input.next_array<double>();
    const std::uint32_t size = question.options.size;
    if (size < kLeastSize || size > question.series.size() || size > question.others().size()) throw Input::malformed();
    return question;
  }

  [[nodiscard]] std::span<const double> others() const { return other.value_or(series); }
  [[nodiscard]] std::uint32_t windows_in(std::span<const double> samples) const {
    return static_cast<std::uint32_t>(samples.size() - options.size + 1);
  }
};

// The exclusion zone: windows of one series that are at most this far apart are not compared.
constexpr std::uint32_t exclusion_for(std::uint32_t size) { return (size + 3) / 4; }

}  // namespace minima::series
