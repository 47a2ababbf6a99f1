#include "core/slices/reference.hpp"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <map>
#include <tuple>

namespace minima::slices::reference {

namespace {

bool is_silent(Bytes slice, double min_activity) {
  if (min_activity == 0) return false;
  double sum = 0;
  for (std::size_t i = 4; i < slice.size(); ++i) sum += std::abs(slice[i] - slice[i - 4]);
  return (slice.size() > 4 ? sum / static_cast<double>(slice.size() - 4) : 0) < min_activity;
}

std::uint32_t sum_of(Bytes a, Bytes b, Metric metric) {
  std::uint32_t sum = 0;
  switch (metric) {
    case Metric::l1:
      for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<std::uint32_t>(std::abs(a[i] - b[i]));
      break;
    case Metric::hamming:
      for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<std::uint32_t>(std::bitset<8>(a[i] ^ b[i]).count());
      break;
  }
  return sum;
}

}  // namespace

std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options) {
  const std::size_t size = std::min({std::size_t{options.slicing.size_bytes}, a.size(), b.size()});
  const std::size_t shift = options.slicing.shift_bytes;
  std::optional<Match> best;
  for (std::size_t offset_a = 0; offset_a + size <= a.size(); offset_a += shift) {
    const Bytes slice_a = a.subspan(offset_a, size);
    if (is_silent(slice_a, options.min_activity)) continue;
    for (std::size_t offset_b = 0; offset_b + size <= b.size(); offset_b += shift) {
      const Bytes slice_b = b.subspan(offset_b, size);
      const auto lag = static_cast<std::int64_t>(offset_b - offset_a);
      if (lag < options.lags.least || lag > options.lags.most || is_silent(slice_b, options.min_activity)) continue;
      const double distance = sum_of(slice_a, slice_b, options.metric) / static_cast<double>(size);
      if (best && distance >= best->distance) continue;
      best = {.distance = distance,
              .a = 0,
              .b = 0,
              .offset_a = static_cast<std::uint32_t>(offset_a),
              .offset_b = static_cast<std::uint32_t>(offset_b)};
    }
  }
  return best;
}

std::vector<Match> pairs(const Options& options, const Corpus& corpus, const Corpus* against) {
  const Corpus& other = against != nullptr ? *against : corpus;
  std::vector<Match> result;
  for (std::uint32_t a = 0; a < corpus.size(); ++a) {
    for (std::uint32_t b = against != nullptr ? 0 : a + 1; b < other.size(); ++b) {
      std::optional<Match> match = closest_slices(corpus.vector(a), other.vector(b), options);
      if (!match || match->distance > options.max_distance) continue;
      match->a = a;
      match->b = b;
      result.push_back(*match);
    }
  }
  return result;
}

std::vector<Match> neighbors(std::vector<Match> pairs, std::uint32_t k, bool within_one_corpus) {
  if (within_one_corpus) {
    for (std::size_t i = 0, count = pairs.size(); i < count; ++i) pairs.push_back(pairs[i].mirrored());
  }
  std::ranges::sort(pairs, {}, [](const Match& match) { return std::tuple(match.a, match.distance, match.b); });
  std::vector<Match> result;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (i < k || pairs[i - k].a != pairs[i].a) result.push_back(pairs[i]);
  }
  return result;
}

// Hands the smaller group across each pair until nothing changes.
std::vector<Member> groups(const std::vector<Match>& pairs) {
  std::map<std::uint32_t, std::uint32_t> group;
  for (const Match& match : pairs) group.insert({{match.a, match.a}, {match.b, match.b}});
  for (bool changed = true; changed;) {
    changed = false;
    for (const Match& match : pairs) {
      changed = changed || group[match.a] != group[match.b];
      group[match.a] = group[match.b] = std::min(group[match.a], group[match.b]);
    }
  }
  std::vector<Member> members;
  members.reserve(group.size());
  for (const auto& [index, first] : group) members.push_back({.index = index, .first = first});
  return members;
}

}  // namespace minima::slices::reference
