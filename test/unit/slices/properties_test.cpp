// Random questions on every instruction set and the GPU.
#include <algorithm>
#include <limits>

#include "core/slices/reference.hpp"
#include "support/parts.hpp"
#include "unit/properties.hpp"
#include "unit/slices/devices.hpp"

namespace minima::testing {
namespace {

using slices::Match;
using slices::Method;

bool sometimes() { return pick(0, 2) == 0; }

slices::BitProducts any_up_to(slices::BitProducts most) {
  return sometimes() ? std::min(most, *rc::gen::element(slices::BitProducts::none, slices::BitProducts::warps)) : most;
}

// Some of them have a stretch of silence.
Vectors any_vectors(Random& random, std::uint32_t count, Range lengths, std::uint32_t values) {
  Vectors vectors;
  for (std::uint32_t i = 0; i < count; ++i) {
    Vector vector = random.vector(random.between(lengths.begin, lengths.end), values);
    const auto start = vector.begin() + random.between(0, static_cast<std::uint32_t>(vector.size()));
    if (random.between(0, 2) == 0)
      std::fill_n(start, random.between(0, static_cast<std::uint32_t>(vector.end() - start)), 0);
    vectors.add(vector);
  }
  return vectors;
}

slices::Band any_lags(std::uint32_t longest) {
  const std::int64_t least = std::int64_t{pick(0, 2 * longest)} - longest;
  const std::int64_t most = least - 1 + *rc::gen::element(pick(0, 9), pick(0, 2 * longest));
  const slices::Band all;
  return slices::Band::from_to(sometimes() ? all.least : least, sometimes() ? all.most : most);
}

// Many vectors of few slices, or few of many.
Question any_question() {
  Random random(pick(0, 1'000'000));
  const std::uint32_t size = *rc::gen::element(pick(1, 9), pick(1, 80), pick(250, 270));
  const std::uint32_t shift = *rc::gen::element(size, pick(1, 4), pick(1, 12), pick(1, 2 * size));
  const auto [vectors, slices] = *rc::gen::element(std::pair(30U, 20U), std::pair(4U, 150U));
  const std::uint32_t longest = size + (shift * pick(0, slices)) + pick(0, shift);
  const Range lengths{.begin = *rc::gen::element(1U, size, longest), .end = longest};
  const std::uint32_t values = *rc::gen::element(1U, 2U, 3U, 256U, 256U);

  Question question{.corpus = any_vectors(random, pick(0, vectors), lengths, values),
                    .options = {.slicing = {.size_bytes = size, .shift_bytes = shift},
                                .metric = sometimes() ? slices::Metric::hamming : slices::Metric::l1,
                                .lags = sometimes() ? any_lags(longest) : slices::Band(),
                                .min_activity = sometimes() ? *rc::gen::element(0.001, 40.0, 85.0, 127.5) : 0,
                                .k = *rc::gen::element(1U, pick(2, 12), 1000U)}};
  if (*rc::gen::arbitrary<bool>()) question.against = any_vectors(random, pick(0, vectors), lengths, values);
  if (*rc::gen::arbitrary<bool>()) {  // a distance that occurs, since the threshold is inclusive
    const std::vector<Match> all = reference_pairs(question);
    if (!all.empty()) question.options.max_distance = (*rc::gen::elementOf(all)).distance;
  }
  return question;
}

// With a limit that a few of the pairs are within.
Question with_a_limit(Question question) {
  question.options.max_distance = std::numeric_limits<double>::infinity();
  std::vector<Match> all = reference_pairs(question);
  std::ranges::sort(all);
  const auto last = static_cast<std::uint32_t>(all.size()) - 1;
  question.options.max_distance = all.empty() ? 1 : all[pick(0, sometimes() ? last : last / 8)].distance;
  return question;
}

// Vectors of one slice, some of them shorter, in clusters that differ in a few of their lowest bits.
Question any_hashes() {
  Random random(pick(0, 1'000'000));
  const std::uint32_t size = *rc::gen::element(8U, 32U, pick(1, 128));
  const Vectors centers = any_vectors(random, pick(1, 20), {.begin = size, .end = size}, 256);
  const bool some_short = sometimes();
  const auto clusters = [&] {
    Vectors hashes;
    for (std::uint32_t count = pick(0, 150); count > 0; --count) {
      const Bytes center = centers[random.between(0, centers.size() - 1)];
      Vector hash(center.begin(), center.end());
      for (std::uint32_t flips = random.between(0, 6); flips > 0; --flips) {
        hash[random.between(0, size - 1)] ^= static_cast<std::uint8_t>(random.between(1, 2));
      }
      if (some_short && random.between(0, 9) == 0) hash.resize(random.between(1, size));
      hashes.add(hash);
    }
    return hashes;
  };
  Question question{.corpus = clusters(),
                    .options = {.slicing = {.size_bytes = size, .shift_bytes = pick(1, size)},
                                .metric = sometimes() ? slices::Metric::l1 : slices::Metric::hamming,
                                .lags = sometimes() ? any_lags(2) : slices::Band(),
                                .min_activity = sometimes() ? 80 : 0.0,
                                .max_distance = 1.0 * pick(0, 9) / size,
                                .k = pick(1, 12)}};
  if (sometimes()) question.against = clusters();
  return question;
}

// Vectors made of pieces of one tune, with repeats, noise and copies, so that they have seeds of every kind.
Question any_fingerprints() {
  Random random(pick(0, 1'000'000));
  const std::uint32_t size = 4 * *rc::gen::element(pick(1, 3), pick(1, 20), 66U);
  const auto [count, longest] = *rc::gen::element(std::pair(14U, size + 60), std::pair(4U, size + 400));
  Vector tune;
  const Vectors items = random.vectors(*rc::gen::element(2U, 9U, 500U), 4, 4);
  while (tune.size() < std::size_t{2} * longest) {
    const Bytes item = items[random.between(0, items.size() - 1)];
    for (std::uint32_t times = random.between(0, 9) == 0 ? random.between(2, 30) : 1; times > 0; --times) {
      tune.insert(tune.end(), item.begin(), item.end());
    }
  }
  const std::uint32_t shortest = *rc::gen::element(1U, size);
  const std::uint32_t bytes_per_flip = *rc::gen::element(2U, 10U, 1000U);
  const auto some = [&, count = count, longest = longest] {
    Vectors vectors;
    Vector vector;
    for (std::uint32_t left = pick(0, count); left > 0; --left, vectors.add(vector)) {
      if (!vector.empty() && random.between(0, 2) == 0) continue;
      const std::uint32_t length = random.between(shortest, longest);
      for (vector.clear(); vector.size() < length;) {
        std::copy_n(&tune[std::size_t{4} * random.between(0, longest / 4)], 4 * random.between(1, longest / 4),
                    std::back_inserter(vector));
      }
      vector.resize(length);
      for (std::uint8_t& byte : vector) byte ^= static_cast<std::uint8_t>(random.between(1, bytes_per_flip) == 1);
    }
    return vectors;
  };
  Question question{.corpus = some(),
                    .options = {.slicing = {.size_bytes = size, .shift_bytes = 4},
                                .metric = sometimes() ? slices::Metric::l1 : slices::Metric::hamming,
                                .lags = sometimes() ? any_lags(longest) : slices::Band(),
                                .min_activity = sometimes() ? *rc::gen::element(0.001, 20.0, 60.0) : 0,
                                .seeded = true,
                                .k = *rc::gen::element(1U, pick(2, 12))}};
  if (sometimes()) question.against = some();
  return sometimes() ? question : with_a_limit(question);
}

class SliceProperties : public SlicesOnDevice {
 protected:
  void assert_agreement(const Question& question) { require(agrees_with_reference(question)); }

  Question seeded_in_any_room() {
    room() = {.indexed_places = *rc::gen::element(pick(1, 500), 1'000'000U),
              .batch_places = *rc::gen::element(pick(10, 200), 1'000'000U)};
    return any_fingerprints();
  }

  // Or seeded, for the tests that hold in any case.
  Question perhaps_filtered() {
    if (sometimes()) return seeded_in_any_room();
    insist_on_filters();
    tuning().filter.max_side = *rc::gen::element(0U, 1000U);
    return tuning().filter.max_side > 0 ? with_a_limit(any_question()) : any_question();
  }
};

TEST_P(SliceProperties, AgreesWithTheReference) {
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesThroughTilesAlone) {
  insist_on(Method::tiles);
  const slices::BitProducts of_card = tuning().bit_products;
  check([&] {
    tuning().bit_products = any_up_to(of_card);
    assert_agreement(any_question());
  });
}

// What survivors cost sets the length of the runs, from the shortest to the whole slice.
TEST_P(SliceProperties, AgreesThroughFilters) {
  insist_on_filters();
  const slices::BitProducts of_card = tuning().bit_products;
  check([&] {
    tuning().filter.survivor_cost = *rc::gen::element(0.0, 0.1, 1.0, 100.0);
    tuning().bit_products = any_up_to(of_card);
    assert_agreement(with_a_limit(any_question()));
  });
  EXPECT_GT(ways().filtered, 3 * ways().scanned);
}

// Coding that pays by the byte favours the longest coded runs. Without a limit, only the heaps' reaches set one.
TEST_P(SliceProperties, AgreesThroughCodes) {
  insist_on_filters();
  tuning().filter.coding_cost = -1e6;
  const slices::BitProducts of_card = tuning().bit_products;
  check([&] {
    tuning().bit_products = any_up_to(of_card);
    tuning().filter.max_side = *rc::gen::element(pick(2, 20), 1000U);
    Question question = any_question();
    question.options.metric = slices::Metric::l1;
    assert_agreement(sometimes() ? question : with_a_limit(question));
  });
  EXPECT_GT(ways().by_means, 0);
  EXPECT_EQ(ways().by_unary_codes > 0, of_card == slices::BitProducts::warpgroups);
}

TEST_P(SliceProperties, AgreesWhereFiltersAreCutAndGivenUp) {
  insist_on_filters();
  check([&] {
    const Question question = sometimes() ? any_question() : with_a_limit(any_question());
    tuning().step_cost = (question.options.slicing.size_bytes + 32.0) * *rc::gen::element(1e5, 1e6, 1e9);
    tuning().most_packed_words = *rc::gen::element(0U, 1'000'000U);
    tuning().most_side_bytes = *rc::gen::element(pick(1, 3000), 1'000'000'000U);
    tuning().filter.max_side = pick(1, 50);
    tuning().filter.most_samples = *rc::gen::element(1U, 256U);
    tuning().filter.most_survivors = *rc::gen::element(pick(1, 30), 3000U);
    tuning().filter.most_matches = *rc::gen::element(pick(1, 10), 1000U);
    set_batch_records(pick(1, 100));
    assert_agreement(question);
  });
  EXPECT_GT(ways().filtered, 0);
  EXPECT_GT(ways().given_up, 0);
}

TEST_P(SliceProperties, AgreesOnHashesWithAndWithoutTheJoin) {
  insist_on_filters();
  check([&] {
    if (!on_gpu()) tuning().filter.joins = sometimes() ? slices::Joins::never : slices::Joins::always;
    tuning().filter.max_side = *rc::gen::element(pick(20, 100), 1000U);
    assert_agreement(any_hashes());
  });
  EXPECT_GT(ways().filtered, ways().joined);
  EXPECT_EQ(ways().joined > 0, !on_gpu());
}

TEST_P(SliceProperties, AgreesThroughRunningSumsAlone) {
  insist_on(Method::diagonals);
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesThroughTheDirectMethodAlone) {
  insist_on(Method::direct);
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesHoweverTheWorkIsCut) {
  slices::DiagonalTuning diagonals = tuning().diagonals;
  diagonals.step_cost = diagonals.packing_cost = 0;
  check([&] {
    const Question question = any_question();
    tuning() = {.step_cost = (question.options.slicing.size_bytes + 32.0) * *rc::gen::element(200, 2000, 100'000),
                .max_side = pick(1, 50),
                .tile_rows = 1,
                .tile_columns = 1,
                .packing_cost = 0,
                .direct_cost = *rc::gen::element(0.5, 2.0),
                .bit_products = tuning().bit_products,
                .diagonals = diagonals,
                .most_packed_words = *rc::gen::element(0U, 1'000'000U),
                .most_side_bytes = *rc::gen::element(1U, pick(1, 3000), 1'000'000'000U)};
    set_batch_records(pick(1, 100));
    assert_agreement(question);
  });
}

TEST_P(SliceProperties, AgreesOnSeveralCards) {
  check([&] {
    set_cards(pick(2, 5));
    set_batch_records(pick(1, 100));
    tuning().step_cost = *rc::gen::element(1e5, 1e9);
    assert_agreement(sometimes() ? any_hashes() : perhaps_filtered());
  });
}

TEST_P(SliceProperties, AgreesOnSeeds) {
  check([&] {
    set_batch_records(pick(1, 100));
    assert_agreement(seeded_in_any_room());
  });
}

TEST_P(SliceProperties, AgreesOnOverlaps) {
  check([&] {
    Question question = perhaps_filtered();
    if (sometimes()) {  // long stretches, at other shifts too
      question = any_fingerprints();
      question.options.seeded = false;
      question.options.slicing.shift_bytes = pick(2, 12);
    }
    question.options.max_distance *= *rc::gen::element(1.0, 1.5);
    set_batch_records(pick(1, 100));
    require(same("overlaps", overlaps(question), reference_overlaps(question)));
  });
}

TEST_P(SliceProperties, PartsTogetherAreTheWhole) {
  check([&] {
    Question question = perhaps_filtered();
    const std::vector<Match> expected = reference_pairs(question);
    const bool within = !question.against;
    std::vector<Match> all;
    slices::Options& options = question.options;
    options.parts = pick(1, 9);
    for (options.part = 0; options.part < options.parts; ++options.part) {
      const std::vector<Match> some = pairs(question);
      RC_ASSERT(neighbors(question) == slices::reference::neighbors(some, options.k, within));
      all.insert(all.end(), some.begin(), some.end());
    }
    RC_ASSERT(by_pair(all) == expected);
  });
}

// As when other connections take some parts, and give some up.
TEST_P(SliceProperties, HeldPartsInAnyOrderAreTheWhole) {
  check([&] {
    Question question = perhaps_filtered();
    const std::vector<Match> expected = reference_pairs(question);
    const std::uint32_t parts = pick(1, 9);
    std::array<std::vector<std::uint32_t>, 2> turns;
    for (std::uint32_t part = 0; part < parts; ++part) {
      std::vector<std::uint32_t>& own = turns.at(pick(0, 1));
      own.insert(own.begin() + pick(0, static_cast<std::uint32_t>(own.size())), part);
    }
    question.options.held = true;
    set_cards(sometimes() ? 3 : 0);
    const auto records_for = [&](slices::Goal goal) {
      std::vector<Match> all;
      set_batch_records(pick(1, 50));
      for (const std::vector<std::uint32_t>& own : turns) {
        const std::unique_ptr<Job> job = start(question, goal);
        for (const std::uint32_t part : own) {
          std::ranges::copy(records_of<Match>(*start_part_of(*job, part, parts, context())), std::back_inserter(all));
        }
      }
      return all;
    };
    RC_ASSERT(by_pair(records_for(slices::Goal::pairs)) == expected);
    std::vector<Match> nearest = records_for(slices::Goal::neighbors);
    std::ranges::sort(nearest, {}, [](const Match& match) { return std::pair(match.a, match); });
    RC_ASSERT(nearest == slices::reference::neighbors(expected, question.options.k, !question.against));
  });
}

INSTANTIATE_ON_RUNNERS(SliceProperties, all_runners());

}  // namespace
}  // namespace minima::testing
