#pragma once

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <tuple>
#include <vector>

#include "core/slices/slicing.hpp"

namespace minima::slices {

inline std::ostream& operator<<(std::ostream& out, const Match& match) {
  return out << match.a << '@' << match.offset_a << ' ' << match.b << '@' << match.offset_b << ' '
             << std::setprecision(17) << match.distance;
}

// Pairs come in no particular order; this is the reference's.
inline std::vector<Match> by_pair(std::vector<Match> matches) {
  std::ranges::sort(matches, {}, [](const Match& match) { return std::tuple(match.a, match.b); });
  return matches;
}

inline std::vector<float> distances_of(const std::vector<Match>& matches) {
  std::vector<float> distances;
  distances.reserve(matches.size());
  for (const Match& match : matches) distances.push_back(static_cast<float>(match.distance));
  return distances;
}

}  // namespace minima::slices
