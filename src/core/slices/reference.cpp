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

bool is_seed(Bytes a, std::size_t offset_a, Bytes b, std::size_t offset_b) {
  const auto starts = [](Bytes vector, std::size_t offset) {
    return offset == 0 || !std::ranges::equal(vector.subspan(offset, 4), vector.subspan(offset - 4, 4));
  };
  return std::ranges::equal(a.subspan(offset_a, 4), b.subspan(offset_b, 4)) && starts(a, offset_a) &&
         starts(b, offset_b);
}

// Two vectors, and what the definition asks of each of their slice pairs.
struct VectorPair {
  Bytes a;
  Bytes b;
  Options options;
  std::size_t size = std::min({std::size_t{options.slicing.size_bytes}, a.size(), b.size()});
  std::size_t shift = options.slicing.shift_bytes;

  // The distance of one slice pair, or nothing unless both slices exist and count. It ignores seeds.
  [[nodiscard]] std::optional<double> distance(std::size_t offset_a, std::size_t offset_b) const {
    const auto lag = static_cast<std::int64_t>(offset_b - offset_a);
    if (offset_a + size > a.size() || offset_b + size > b.size() || lag < options.lags.least || lag > options.lags.most)
      return std::nullopt;
    const Bytes slice_a = a.subspan(offset_a, size);
    const Bytes slice_b = b.subspan(offset_b, size);
    if (is_silent(slice_a, options.min_activity) || is_silent(slice_b, options.min_activity)) return std::nullopt;
    return sum_of(slice_a, slice_b, options.metric) / static_cast<double>(size);
  }

  [[nodiscard]] bool is_within(std::size_t offset_a, std::size_t offset_b) const {
    const std::optional<double> own = distance(offset_a, offset_b);
    return own && *own <= options.max_distance;
  }

  [[nodiscard]] bool lacks_seed(std::size_t offset_a, std::size_t offset_b) const {
    for (std::size_t i = 0; options.seeded && i + 4 <= size; i += 4) {
      if (is_seed(a, offset_a + i, b, offset_b + i)) return false;
    }
    return options.seeded;
  }
};

std::vector<Overlap> all_stretches(const VectorPair& pair) {
  std::vector<Overlap> stretches;
  for (std::size_t a = 0; a + pair.size <= pair.a.size(); a += pair.shift) {
    for (std::size_t b = 0; b + pair.size <= pair.b.size(); b += pair.shift) {
      if (!pair.is_within(a, b) || (a > 0 && b > 0 && pair.is_within(a - pair.shift, b - pair.shift))) continue;
      std::size_t length = 0;
      bool counts = false;
      for (std::size_t moved = 0; pair.is_within(a + moved, b + moved); moved += pair.shift) {
        length = moved + pair.size;
        counts = counts || !pair.lacks_seed(a + moved, b + moved);
      }
      if (!counts) continue;
      const std::uint32_t sum = sum_of(pair.a.subspan(a, length), pair.b.subspan(b, length), pair.options.metric);
      stretches.push_back({.distance = sum / static_cast<double>(length),
                           .a = 0,
                           .b = 0,
                           .offset_a = static_cast<std::uint32_t>(a),
                           .offset_b = static_cast<std::uint32_t>(b),
                           .length = length});
    }
  }
  return stretches;
}

// Whether `taken` covers more than half of `other` in the vector that `offset` selects. It counts byte by byte.
bool covers_half(const Overlap& taken, const Overlap& other, std::uint32_t Overlap::* offset) {
  std::size_t covered = 0;
  for (std::size_t i = other.*offset; i < other.*offset + other.length; ++i) {
    covered += i >= taken.*offset && i < taken.*offset + taken.length ? 1 : 0;
  }
  return 2 * covered > other.length;
}

}  // namespace

std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options) {
  const VectorPair pair{.a = a, .b = b, .options = options};
  std::optional<Match> best;
  for (std::size_t offset_a = 0; offset_a + pair.size <= a.size(); offset_a += pair.shift) {
    for (std::size_t offset_b = 0; offset_b + pair.size <= b.size(); offset_b += pair.shift) {
      const std::optional<double> distance = pair.distance(offset_a, offset_b);
      if (!distance || (best && *distance >= best->distance) || pair.lacks_seed(offset_a, offset_b)) continue;
      best = {.distance = *distance,
              .a = 0,
              .b = 0,
              .offset_a = static_cast<std::uint32_t>(offset_a),
              .offset_b = static_cast<std::uint32_t>(offset_b)};
    }
  }
  return best;
}

std::vector<Overlap> overlaps(Bytes a, Bytes b, const Options& options) {
  std::vector<Overlap> stretches = all_stretches({.a = a, .b = b, .options = options});
  std::ranges::sort(stretches, {}, [](const Overlap& stretch) {
    return std::tuple(-static_cast<std::int64_t>(stretch.length), stretch.distance, stretch.offset_a, stretch.offset_b);
  });
  std::vector<Overlap> taken;
  for (const Overlap& stretch : stretches) {
    const auto covers = [&](const Overlap& earlier) {
      return covers_half(earlier, stretch, &Overlap::offset_a) && covers_half(earlier, stretch, &Overlap::offset_b);
    };
    if (std::ranges::none_of(taken, covers)) taken.push_back(stretch);
  }
  return taken;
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

// Label propagation: both vectors of each pair take the smaller of their labels, until nothing changes.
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
