// The filter's proofs at their edges, and its choices. properties_test.cpp has the random questions.
#include "core/slices/filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/slices/reference.hpp"
#include "unit/properties.hpp"
#include "unit/slices/filters.hpp"

namespace minima::testing {
namespace {

using slices::Goal;
using slices::Match;
using slices::Metric;

// Adds `sum` to the differences of two equal stretches, a unit at a time, going round from the byte `first`.
void set_apart(WritableBytes bytes, Metric metric, std::uint32_t sum, std::uint32_t first = 0) {
  const Vector before(bytes.begin(), bytes.end());
  for (std::uint32_t unit = 0; unit < sum; ++unit) {
    const std::size_t i = (first + unit) % bytes.size();
    const int changed =
        metric == Metric::hamming ? bytes[i] ^ (1 << (unit / bytes.size())) : bytes[i] + (before[i] < 128 ? 1 : -1);
    bytes[i] = static_cast<std::uint8_t>(changed);
  }
}

// Random vectors. Every `stride`th has a slice of the one before it, a little changed.
Vectors with_copies(std::uint32_t count, std::uint32_t length, const slices::Options& options, std::uint32_t stride) {
  Random random(1);
  const auto [size, shift] = options.slicing;
  std::vector<Vector> all;
  for (std::uint32_t i = 0; i < count; ++i) {
    all.push_back(random.vector(length));
    if (i % stride != stride - 1) continue;
    const auto offset = [&] { return random.between(0, (length - size) / shift) * shift; };
    const WritableBytes copy = std::span(all[i]).subspan(offset(), size);
    std::copy_n(all[i - 1].begin() + offset(), size, copy.begin());
    set_apart(copy, options.metric, i % 5);
  }
  return Vectors(all);
}

class SliceFilter : public SlicesWithFilters {};

// Each slice of one vector is copied into a vector of its own, so every distance between a slice and its run occurs,
// the first and last slices included. All differences lie in the run that has to let the copy through.
TEST_P(SliceFilter, FindsMatchesAtTheLimitAtEveryOffsetAndNoneBeyond) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t size = *rc::gen::element(pick(24, 70), 264U);
    const std::uint32_t shift = *rc::gen::element(4U, pick(3, 12), size);
    const std::uint32_t run_bytes = pick(12, size);
    const std::uint32_t period =
        *rc::gen::element(((size - run_bytes) / shift) + 1, pick(1, ((size - run_bytes) / shift) + 1));
    const Metric metric = *rc::gen::element(Metric::l1, Metric::hamming);
    const std::uint32_t limit = pick(0, run_bytes);
    const std::uint32_t slices = period + pick(0, 5);
    const std::uint32_t spare = pick(0, shift - 1);

    const Vector original = random.vector(size + ((slices - 1) * shift) + spare);
    Vectors copies;
    std::vector<Match> expected;
    for (std::uint32_t slice = 0; slice < slices; ++slice) {
      for (const std::uint32_t sum : {limit, limit + 1}) {
        const std::uint32_t before = random.between(0, 2) * shift;
        Vector copy = random.vector(before + size + (random.between(0, 1) * shift));
        std::copy_n(original.begin() + (std::ptrdiff_t{slice} * shift), size, copy.begin() + before);
        set_apart(std::span(copy).subspan(before + ((period - 1 - (slice % period)) * shift), run_bytes), metric, sum);
        if (sum == limit) expected.push_back({1.0 * limit / size, 0, copies.size(), slice * shift, before});
        copies.add(copy);
      }
    }

    const slices::Options options{.slicing = {size, shift}, .metric = metric, .max_distance = 1.0 * limit / size};
    const slices::Runs sparse{.bytes = run_bytes, .period = period, .stride = period};
    const slices::Runs dense{.bytes = run_bytes, .period = period};
    RC_ASSERT(filtered({Vectors({original}), copies, options}, {.a = sparse, .b = dense}) == expected);
    for (Match& match : expected) match = match.mirrored();
    RC_ASSERT(filtered({copies, Vectors({original}), options}, {.a = dense, .b = sparse}) == expected);
  });
}

// Consecutive units lie in different substrings, so a match at the limit has just one left that is equal.
TEST_P(SliceFilter, TheJoinFindsMatchesWithOneEqualSubstringAndNoneBeyond) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t size = *rc::gen::element(8U, 32U, 128U, pick(8, 128));
    const Metric metric = *rc::gen::element(Metric::l1, Metric::hamming);
    const std::uint32_t units = metric == Metric::hamming ? 8 * size : size;
    const std::uint32_t limit = pick(0, std::min(units - 1, 40U));
    const Vector original = random.vector(size);
    Vectors copies;
    std::vector<Match> expected;
    for (std::uint32_t spared = 0; spared <= limit + 1; ++spared) {
      Vector copy = original;
      for (std::uint32_t unit = 0; unit <= limit; ++unit) {
        if (unit == spared) continue;
        if (metric == Metric::l1) copy[unit] ^= 1;
        if (metric == Metric::hamming) copy[unit / 8] ^= static_cast<std::uint8_t>(1U << (unit % 8));
      }
      if (spared <= limit) expected.push_back({1.0 * limit / size, 0, spared, 0, 0});
      copies.add(copy);
    }
    const slices::Options options{.slicing = {size, size}, .metric = metric, .max_distance = 1.0 * limit / size};
    RC_ASSERT(filtered({Vectors({original}), copies, options},
                       {.a = {.bytes = size}, .b = {.bytes = size}, .joins = true}) == expected);
  });
}

TEST_P(SliceFilter, ATightLimitLeavesNothingToScan) {
  for (const auto& [metric, shift, limit] :
       {std::tuple(Metric::l1, 4U, 10.0), {Metric::hamming, 4U, 0.5}, {Metric::l1, 264U, 10.0}}) {
    const slices::Options options{.slicing = {264, shift}, .metric = metric, .max_distance = limit};
    const Question question{.corpus = with_copies(shift == 4 ? 60 : 600, 1500, options, 10), .options = options};
    use_small_steps(question);
    const std::vector<Match> expected = scanned(question, Goal::pairs);
    EXPECT_EQ(expected.size(), question.corpus.size() / 10);
    EXPECT_EQ(pairs(question), expected);
    EXPECT_GT(ways().filtered, 20 * (ways().scanned + ways().given_up)) << shift;
  }
}

TEST_P(SliceFilter, HashesNeedNoCells) {
  const slices::Options options{.slicing = {8, 8}, .metric = Metric::hamming, .max_distance = 0.5};
  const Question question{.corpus = with_copies(6000, 8, options, 100), .options = options};
  use_small_steps(question);
  const std::vector<Match> expected = scanned(question, Goal::pairs);
  EXPECT_EQ(expected.size(), 60);
  EXPECT_EQ(pairs(question), expected);
  EXPECT_EQ(ways().scanned, 0);
  EXPECT_EQ(ways().joined > 0, !on_gpu());
}

TEST_P(SliceFilter, IsNotTriedOnSilenceIdenticalRowsOrALooseLimit) {
  const Vector one = Random(1).vector(1000);
  for (const auto& [corpus, shift, limit] : {std::tuple(Vectors(std::vector(40, Vector(1000))), 4U, 1.0),
                                             {Vectors(std::vector(400, one)), 1000U, 1.0},
                                             {Random(2).vectors(40, 1000, 1000), 4U, 90.0}}) {
    const Question question{.corpus = corpus, .options = {.slicing = {264, shift}, .max_distance = limit}};
    use_small_steps(question);
    ways() = {};
    EXPECT_EQ(pairs(question).size(), corpus.size() * (corpus.size() - 1) / 2);
    EXPECT_EQ(ways().filtered + ways().given_up, 0) << limit;
  }
}

// They are too few for the sample to advise against the filter, and too many for their block's budget.
TEST_P(SliceFilter, FallsBackOnlyAroundAFewSilentRows) {
  Question question{.corpus = Random(1).vectors(120, 1000, 1000), .options = {.slicing = {264, 4}, .max_distance = 5}};
  for (int i = 0; i < 6; ++i) question.corpus.add(Vector(1000));
  use_small_steps(question);
  tuning().filter.most_survivors = 2000;
  const std::vector<Match> expected = scanned(question, Goal::pairs);
  EXPECT_EQ(expected.size(), 15);
  EXPECT_EQ(pairs(question), expected);
  EXPECT_GT(ways().given_up, 0);
  EXPECT_GT(ways().filtered, 10 * ways().scanned);

  question.options.min_activity = 1;
  ways() = {};
  EXPECT_EQ(pairs(question).size(), 0);
  EXPECT_EQ(ways().given_up + ways().scanned, 0);
}

// What is filtered does not depend on the instruction set.
class SliceFilterLimits : public SlicesWithFilters {};

TEST_P(SliceFilterLimits, TheNearestSoFarSetALimit) {
  const slices::Options options{.slicing = {264, 4}};
  const Vectors library = with_copies(200, 1000, options, 2);
  Vectors queries;
  for (std::uint32_t i = 0; i < 6; ++i) queries.add(library[i]);
  for (const auto& [question, goal] : {std::pair(Question{queries, library, options}, Goal::neighbors),
                                       {Question{library, std::nullopt, options}, Goal::closest}}) {
    use_small_steps(question);
    const std::vector<Match> expected = scanned(question, goal);
    EXPECT_EQ(expected.size(), goal == Goal::neighbors ? queries.size() : 1);
    EXPECT_EQ(records_of<Match>(*start(question, goal)), expected);
    EXPECT_GT(ways().filtered, 5 * ways().scanned);
  }
}

INSTANTIATE_ON_RUNNERS(SliceFilter, all_runners());
INSTANTIATE_ON_RUNNERS(SliceFilterLimits, fastest_runners());

TEST(SliceLimit, IsTheGreatestSumWhoseDistanceIsWithinIt) {
  for (std::uint32_t size = 1; size < 300; ++size) {
    const slices::Options options{.slicing = {size, 1}};
    for (std::uint32_t sum = 1; sum <= 255 * size; sum += 7) {
      ASSERT_EQ(options.most_sum(1.0 * sum / size), sum);
      ASSERT_EQ(options.most_sum(std::nextafter(1.0 * sum / size, 0)), sum - 1);
    }
    EXPECT_EQ(options.most_sum(1e300), 255 * size);
  }
}

}  // namespace
}  // namespace minima::testing
