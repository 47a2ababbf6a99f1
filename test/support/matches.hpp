#pragma once

#include <algorithm>
#include <iomanip>
#include <map>
#include <ostream>
#include <tuple>
#include <vector>

#include "core/groups.hpp"
#include "core/slices/slicing.hpp"
#include "core/vectors/metric.hpp"

namespace minima::slices {

inline std::ostream& operator<<(std::ostream& out, const Match& match) {
  return out << match.a << '@' << match.offset_a << ' ' << match.b << '@' << match.offset_b << ' '
             << std::setprecision(17) << match.distance;
}

inline std::ostream& operator<<(std::ostream& out, const Overlap& overlap) {
  return out << Match{overlap.distance, overlap.a, overlap.b, overlap.offset_a, overlap.offset_b} << " for "
             << overlap.length;
}

inline std::vector<float> distances_of(const std::vector<Match>& matches) {
  std::vector<float> distances;
  distances.reserve(matches.size());
  for (const Match& match : matches) distances.push_back(static_cast<float>(match.distance));
  return distances;
}

}  // namespace minima::slices

namespace minima::vectors {

inline std::ostream& operator<<(std::ostream& out, const Match& match) {
  return out << match.a << ' ' << match.b << ' ' << std::setprecision(17) << match.distance;
}

}  // namespace minima::vectors

namespace minima {

inline std::ostream& operator<<(std::ostream& out, const Member& member) {
  return out << member.index << " in " << member.first;
}

// Pairs come in no particular order; this is the references'. The records of one pair keep their order.
template <class Match>
std::vector<Match> by_pair(std::vector<Match> matches) {
  std::multimap<std::tuple<std::uint32_t, std::uint32_t>, Match> sorted;
  for (const Match& match : matches) sorted.emplace(std::tuple(match.a, match.b), match);
  std::ranges::transform(sorted, matches.begin(), [](const auto& entry) { return entry.second; });
  return matches;
}

}  // namespace minima
