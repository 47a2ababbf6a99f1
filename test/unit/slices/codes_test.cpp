// The bounds from means and from unary codes, where they have the least to spare.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "unit/slices/filters.hpp"

namespace minima::testing {
namespace {

using slices::BitProducts;
using slices::Code;
using slices::Goal;
using slices::Match;

// Each vector is the one before it, with some bytes one greater. So a group's differences all have one sign, and the
// means lose only by rounding. The first has bytes just below a level's threshold, where a unary code overrates a
// difference most, and often the least or the greatest byte.
Vectors ladder(Random& random, std::uint32_t count, std::uint32_t length, std::uint32_t step) {
  Vector rung(length);
  const std::uint32_t stretch = random.between(0, 1) == 0 ? 1 : random.between(1, length);
  for (std::uint32_t i = 0; i < length; ++i) {
    const std::uint32_t edge = std::clamp(random.between(0, (255 / step) + 1) * step, 1U, 256U) - 1;
    rung[i] = i % stretch == 0 ? static_cast<std::uint8_t>(edge) : rung[i - 1];
  }
  Vectors all;
  for (const std::uint32_t rarity = random.between(1, 8); all.size() < count; all.add(rung)) {
    if (random.between(0, 5) == 0) continue;
    for (std::uint8_t& byte : rung)
      byte = static_cast<std::uint8_t>(byte + (byte < 255 && random.between(1, rarity) == 1 ? 1 : 0));
  }
  return all;
}

// Random walks.
Vectors signals(std::uint32_t count, std::uint32_t length) {
  Random random(1);
  Vectors all;
  for (Vector signal(length); all.size() < count; all.add(signal)) {
    std::uint32_t value = random.between(0, 255);
    for (std::uint8_t& byte : signal) {
      value = std::clamp(value + random.between(0, 6), 3U, 258U) - 3;
      byte = static_cast<std::uint8_t>(value);
    }
  }
  return all;
}

class SliceCodes : public SlicesWithFilters {
 protected:
  // The runs may be shorter than the slices, and the limit is the distance of some pair.
  void assert_that_nothing_is_lost(slices::Runs runs) {
    Random random(pick(0, 1'000'000));
    const std::uint32_t size = runs.bytes + *rc::gen::element(0U, pick(0, 20));
    const std::uint32_t shift = *rc::gen::element(size, pick(1, 9));
    const Vectors all = ladder(random, pick(2, 12), size + (shift * pick(0, 5)), runs.step);
    Question question{.corpus = all, .options = {.slicing = {size, shift}}};
    if (*rc::gen::arbitrary<bool>()) question.against = all;
    question.options.max_distance = (*rc::gen::elementOf(reference_pairs(question))).distance;
    runs.period = ((size - runs.bytes) / shift) + 1;
    slices::Filter filter{.a = runs, .b = runs};
    (*rc::gen::arbitrary<bool>() ? filter.a : filter.b).stride = runs.period;
    RC_ASSERT(filtered(question, filter) == reference_pairs(question));
  }

  // Returns which ways the neighbours took.
  Ways expect_neighbors_of_a_scan(const Question& question) {
    use_small_steps(question);
    const std::vector<Match> expected = scanned(question, Goal::neighbors);
    EXPECT_EQ(expected.size(), question.corpus.size() * question.options.k);
    EXPECT_EQ(neighbors(question), expected);
    return ways();
  }

  bool has_unary_codes() { return tuning().bit_products == BitProducts::warpgroups; }
};

TEST_P(SliceCodes, MeansLoseNothingAtTheLimit) {
  check([&] {
    const std::uint32_t group_bytes = *rc::gen::element(4U, pick(4, 40));
    const std::uint32_t groups = *rc::gen::element(7U, 15U, 63U, pick(1, 63));
    assert_that_nothing_is_lost({.bytes = groups * group_bytes, .code = Code::means, .step = group_bytes});
  });
}

TEST_P(SliceCodes, UnaryCodesLoseNothingAtTheLimit) {
  if (!has_unary_codes()) GTEST_SKIP() << "unary codes need the bit products of warpgroups";
  check([&] {
    const std::uint32_t step = *rc::gen::element(11U, 16U, 64U, pick(8, 85));
    const std::uint32_t most = slices::UnaryCoder(step).most_run_bytes(slices::kMostWarpgroupBytes);
    assert_that_nothing_is_lost(
        {.bytes = *rc::gen::element(most, pick(1, 40), pick(1, most)), .code = Code::unary, .step = step});
  });
}

// What is filtered does not depend on the instruction set.
class SliceCodeChoices : public SliceCodes {};

TEST_P(SliceCodeChoices, TheNeighborsOfSignalsNeedFewScans) {
  tuning().bit_products = BitProducts::none;
  tuning().filter.survivor_cost = 25;
  const Vectors queries = signals(50, 1000);
  for (const Question& question :
       {Question{.corpus = signals(2000, 1000), .options = {.slicing = {264, 264}, .k = 3}},
        Question{.corpus = queries, .against = signals(4000, 1000), .options = {.slicing = {264, 100}, .k = 3}}}) {
    const Ways taken = expect_neighbors_of_a_scan(question);
    EXPECT_GT(taken.by_means, 2 * taken.scanned);
  }
}

// The little room has the codes packed in several loads.
TEST_P(SliceCodeChoices, TheNeighborsInNoiseTakeUnaryCodes) {
  if (!has_unary_codes()) GTEST_SKIP() << "unary codes need the bit products of warpgroups";
  const Question question{.corpus = Random(1).vectors(5000, 2000, 4000), .options = {.slicing = {264, 264}, .k = 2}};
  for (const std::uint64_t words : {tuning().most_packed_words, std::uint64_t{200'000}}) {
    tuning().most_packed_words = words;
    const Ways taken = expect_neighbors_of_a_scan(question);
    EXPECT_GT(taken.by_unary_codes, taken.scanned) << words;
  }
}

INSTANTIATE_ON_RUNNERS(SliceCodes, all_runners());
INSTANTIATE_ON_RUNNERS(SliceCodeChoices, fastest_runners());

TEST(SliceUnaryCode, HasTheDistanceOfTheLevelsAndTheirErrors) {
  check([] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t step = pick(2, 255);
    const std::uint32_t size = pick(1, 300);
    const std::array runs{random.vector(size), random.vector(size)};
    slices::UnaryCoder coder(step);
    int levels_apart = 0;
    int error = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      RC_ASSERT(coder.next(runs[0][i]) == runs[0][i] / step);
      levels_apart += std::abs(static_cast<int>((runs[0][i] / step) - (runs[1][i] / step)));
      error += std::abs(static_cast<int>((runs[0][i] % step) - (step / 2)));
    }
    RC_ASSERT(coder.error() == std::ceil(1.0 * error / step));

    const auto word_of = [&](const Vector& run, std::uint32_t number) {
      return coder.word(number, [&](std::size_t i) {
        std::uint32_t four = 0;
        if (4 * i < size) std::memcpy(&four, &run[4 * i], std::min<std::size_t>(4, size - (4 * i)));
        return four;
      });
    };
    int bits_apart = 0;
    for (std::uint32_t i = 0; i < coder.code_bytes(size) / 4; ++i)
      bits_apart += std::popcount(word_of(runs[0], i) ^ word_of(runs[1], i));
    RC_ASSERT(bits_apart == levels_apart);
    RC_ASSERT(word_of(runs[0], coder.code_bytes(size) / 4) == 0U);
    RC_ASSERT(coder.most_run_bytes(coder.code_bytes(size)) >= size);
  });
}

}  // namespace
}  // namespace minima::testing
