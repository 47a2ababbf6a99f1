#include "slices/libraries.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>

#include "core/slices/operation.hpp"
#include "core/slices/reference.hpp"
#include "core/slices/tuning.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "slices/workloads.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"

namespace minima::bench {
namespace {

using slices::Match;
using testing::Random;
using testing::Vector;

constexpr std::uint32_t kPlantedStride = 100;

// make() gives a row, and plant(earlier, row) makes every hundredth close to an earlier one.
template <class Make, class Plant>
Library library_of(std::uint32_t rows, Random& random, const Make& make, const Plant& plant) {
  Library library;
  for (std::uint32_t i = 0; i < rows; ++i) {
    Vector row = make();
    if (i % kPlantedStride == kPlantedStride - 1) {
      library.planted.emplace_back(random.between(0, i - 1), i);
      plant(library.vectors[library.planted.back().first], row);
    }
    library.vectors.add(row);
  }
  return library;
}

void flip_bit(WritableBytes bytes, std::uint32_t bit) { bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8)); }

std::optional<Match> scan_pair(const Library& library, const slices::Options& options, std::uint32_t a,
                               std::uint32_t b) {
  slices::Options unlimited = options;
  unlimited.max_distance = slices::Options().max_distance;
  std::optional<Match> match = slices::closest_slices(library.vectors[a], library.vectors[b], unlimited, [] {});
  if (!match || match->distance > options.max_distance) return std::nullopt;
  match->a = a;
  match->b = b;
  return match;
}

// As many rows as a scan gets through in about two seconds, which are all of a small library. Half have a planted pair.
void check_rows(const Library& library, const slices::Options& options, const std::vector<Match>& found) {
  const Device device = testing::has_gpu() ? Device::gpu : Device::cpu;
  engine::PooledWorkers workers(0);
  slices::Tuning tuning = tuning_of(device, workers);
  tuning.filter.max_side = 0;
  const Corpus all = library.vectors.corpus();
  const slices::Search whole = slices::Search::within(options, all);
  const double share = 2000 * tuning.filter.cost_per_ms / estimate(whole, whole_block(whole), tuning).cut_cost;
  const auto count = static_cast<std::size_t>(std::clamp<double>(share * all.size(), 4, all.size()));
  std::set<std::uint32_t> chosen;
  for (std::size_t i = 0; i < count / 2 && i < library.planted.size(); ++i) chosen.insert(library.planted[i].first);
  for (std::size_t i = 0; i < count; i += count < all.size() ? 2 : 1)
    chosen.insert(static_cast<std::uint32_t>(i * all.size() / count));

  const std::vector<std::uint32_t> rows(chosen.begin(), chosen.end());
  testing::Vectors some;
  for (const std::uint32_t row : rows) some.add(library.vectors[row]);
  std::vector<Match> expected = testing::drain<Match>(
      *start_loaded(slices::Search::between(options, some.corpus(), all), device, tuning, workers));
  for (Match& match : expected) match.a = rows[match.a];
  std::erase_if(expected, [](const Match& match) { return match.a >= match.b; });
  std::vector<Match> theirs;
  std::ranges::copy_if(found, std::back_inserter(theirs), [&](const Match& match) { return chosen.contains(match.a); });
  require(by_pair(theirs) == by_pair(expected), "the pairs of some rows");
}

}  // namespace

Library real_music() { return {.vectors = testing::read_vectors("music")}; }

Library synthetic_music(std::uint32_t tracks) {
  constexpr std::uint32_t kWholeTracks = 201;
  constexpr std::uint32_t kItems = 1000;
  constexpr std::uint32_t kPieceItems = 20;
  constexpr std::uint32_t kCopiedItems = 200;
  const testing::Vectors real = real_music().vectors;
  Random random(1);
  const auto any_stretch = [&](auto bytes, std::uint32_t items) {
    return bytes.subspan(std::size_t{4} * random.between(0, static_cast<std::uint32_t>(bytes.size() / 4) - items),
                         4 * items);
  };
  const auto make = [&] {
    Vector track;
    for (std::uint32_t item = 0; item < kItems; item += kPieceItems) {
      const Bytes piece = any_stretch(real[random.between(0, kWholeTracks - 1)], kPieceItems);
      track.insert(track.end(), piece.begin(), piece.end());
      const std::uint32_t bit = random.between(0, 31);
      for (std::uint32_t i = item; i < item + kPieceItems; ++i) flip_bit(track, (32 * i) + bit);
    }
    return track;
  };
  return library_of(tracks, random, make, [&](Bytes earlier, Vector& track) {
    const WritableBytes copy = any_stretch(WritableBytes(track), kCopiedItems);
    std::ranges::copy(any_stretch(earlier, kCopiedItems), copy.begin());
    for (std::uint32_t item = 0; item < kCopiedItems; ++item) {
      for (std::uint32_t flips = random.between(0, 3); flips > 0; --flips)
        flip_bit(copy, (32 * item) + random.between(0, 31));
    }
  });
}

testing::Vectors synthetic_signals(std::uint32_t rows) {
  constexpr std::uint32_t kLength = 4000;
  constexpr std::uint32_t kPiece = 1000;
  const testing::Vectors real = testing::read_vectors("eog_horizontal");
  Random random(1);
  const auto any_stretch = [&] {
    const Bytes row = real[random.between(0, real.size() - 1)];
    return row.subspan(random.between(0, static_cast<std::uint32_t>(row.size()) - kPiece), kPiece);
  };
  Vector noise(1 << 20);
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random.between(0, 4));
  testing::Vectors all;
  for (Vector signal(kLength); all.size() < rows; all.add(signal)) {
    for (std::uint32_t start = 0; start < kLength; start += kPiece) {
      const Bytes a = any_stretch();
      const Bytes b = any_stretch();
      const std::uint32_t weight = random.between(0, 1 << 16);
      const Bytes own = Bytes(noise).subspan(random.between(0, static_cast<std::uint32_t>(noise.size()) - kPiece));
      for (std::uint32_t i = 0; i < kPiece; ++i) {
        const std::uint32_t blend = ((weight * a[i]) + (((1 << 16) - weight) * b[i]) + (1 << 15)) >> 16;
        signal[start + i] = static_cast<std::uint8_t>(std::clamp(blend + own[i], 2U, 257U) - 2);
      }
    }
  }
  return all;
}

Library random_bytes(std::uint32_t rows, slices::Slicing slicing) {
  constexpr std::uint32_t kLength = 4000;
  Random random(1);
  std::mt19937_64 words(1);  // NOLINT(bugprone-random-generator-seed): the same rows in every run
  const auto make = [&] {
    Vector row(kLength);
    std::ranges::generate(records_in<std::uint64_t>(WritableBytes(row)), std::ref(words));
    return row;
  };
  return library_of(rows, random, make, [&](Bytes earlier, Vector& row) {
    const auto any_offset = [&] {
      return random.between(0, std::max(slicing.slices_in(kLength), 1U) - 1) * slicing.shift_bytes;
    };
    const std::uint32_t from = any_offset();
    const std::uint32_t to = any_offset();
    const std::uint32_t noise = random.between(0, 20);
    for (std::uint32_t i = 0; i < slicing.size_bytes; ++i) {
      row[to + i] = static_cast<std::uint8_t>(
          std::clamp(earlier[from + i] + random.between(0, 2 * noise), noise, 255 + noise) - noise);
    }
  });
}

Library random_hashes(std::uint32_t rows, std::uint32_t bytes, std::uint32_t most_flips) {
  Random random(1);
  return library_of(
      rows, random, [&] { return random.vector(bytes); },
      [&](Bytes earlier, Vector& hash) {
        std::ranges::copy(earlier, hash.begin());
        for (std::uint32_t flips = random.between(0, most_flips); flips > 0; --flips)
          flip_bit(hash, random.between(0, (8 * bytes) - 1));
      });
}

void check_pairs(const Library& library, const slices::Options& options, const std::vector<Match>& found) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> distinct;
  for (const Match& match : found) require(distinct.emplace(match.a, match.b).second, "a pair comes twice");
  engine::PooledWorkers workers(0);
  workers.run(found.size(), [&](std::size_t i) {
    const Match& match = found[i];
    require(scan_pair(library, options, match.a, match.b) == match, "a pair");
    const auto slice = [&](std::uint32_t vector, std::uint32_t offset) {
      const Bytes rest = library.vectors[vector].subspan(offset);
      return rest.first(std::min<std::size_t>(rest.size(), options.slicing.size_bytes));
    };
    const auto alone = slices::reference::closest_slices(
        slice(match.a, match.offset_a), slice(match.b, match.offset_b),
        {.slicing = {options.slicing.size_bytes, slices::kUnbounded}, .metric = options.metric});
    require(alone && alone->distance == match.distance, "a distance");
  });
  workers.run(library.planted.size(), [&](std::size_t i) {
    const auto [a, b] = library.planted[i];
    require(distinct.contains({a, b}) || !scan_pair(library, options, a, b), "a planted pair is missing");
  });
  check_rows(library, options, found);
}

}  // namespace minima::bench
