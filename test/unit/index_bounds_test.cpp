// Each row's bound, from codes of both widths, against its exact distance.
#include <algorithm>
#include <cmath>

#include "core/index/coder.hpp"
#include "core/index/keys.hpp"
#include "core/vectors/reference.hpp"
#include "support/vectors.hpp"
#include "unit/awkward_vectors.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

std::vector<float> bounds_of(const index::Coder& coder, const Vectors& rows, std::uint32_t bits,
                             const index::Question& question, Bytes value) {
  const std::size_t block_bytes = index::BlockLayout{.pitch = coder.pitch(), .bits = bits}.size_bytes();
  std::vector<std::uint8_t> blocks(divide_up(rows.size(), index::kBlockRows) * block_bytes);
  coder.encode(rows.corpus(), 0, bits, blocks);
  const index::CodedValue coded = coder.code(question, {value});
  const index::CodedValue other = coder.code(question, {rows[0]});
  std::vector<float> bounds;
  while (bounds.size() < rows.size()) {
    const std::uint32_t count = std::min(rows.size() - static_cast<std::uint32_t>(bounds.size()), index::kBlockRows);
    index::RankedBlocks ranked{};
    coded.rank(bits, &blocks[bounds.size() / index::kBlockRows * block_bytes], count, ranked);
    index::Ranks& ranks = ranked.ranks[0];
    std::array<index::RankedBlocks, 2> both{};
    index::CodedValue::rank(std::array{&other, &coded}, bits, &blocks[bounds.size() / index::kBlockRows * block_bytes],
                            count, both.data(), {});
    EXPECT_EQ(both[1].ranks[0], ranks);
    const index::BlockBound lowest = ranked.lowest[0];
    for (std::uint32_t i = 0; i < count; ++i) bounds.push_back(index::bound_in(ranks[i]));
    std::ranges::sort(ranks);
    EXPECT_EQ(std::pair(lowest.least, lowest.rest), std::pair(ranks[0], ranks[1]));
  }
  return bounds;
}

// A lookup of zeros by cosine computes no bounds.
::testing::AssertionResult are_lower_bounds(const index::Coder& coder, const Vectors& rows, std::uint32_t bits,
                                            const index::Question& question, Bytes value) {
  if (question.metric == vectors::Metric::cosine && vectors::FloatVector{value}.is_zero())
    return ::testing::AssertionSuccess();
  const std::vector<float> bounds = bounds_of(coder, rows, bits, question, value);
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    const double distance = vectors::reference::distance(question.metric, {rows[i]}, {value});
    if (!(bounds[i] <= (question.key_of(distance))))
      return ::testing::AssertionFailure() << "row " << i << " at " << distance << " has the bound " << bounds[i];
  }
  return ::testing::AssertionSuccess();
}

class IndexBounds : public OnRunner {};

TEST_P(IndexBounds, AreNeverAboveTheDistance) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t dimensions = *rc::gen::element(1U, 2U, 16U, pick(3, 100));
    const index::Coder coder(awkward_vectors(*rc::gen::element(1U, 300U), dimensions, random).corpus());
    const Vectors rows = awkward_vectors(100, dimensions, random);
    const Vectors values = pick(0, 1) == 0 ? rows : awkward_vectors(100, dimensions, random);
    const Bytes value = values[pick(0, 99)];
    for (const std::uint32_t bits : {4U, 8U}) {
      const index::Question question{.metric = static_cast<vectors::Metric>(pick(0, 3)), .nans_first = pick(0, 1) == 0};
      require(are_lower_bounds(coder, rows, bits, question, value));
    }
  });
}

// The distance with each sum in float32, one term after another, as pgvector may compute it.
double distance_in_float32(vectors::Metric metric, Bytes row, Bytes value) {
  std::array<float, 3> sums{};
  for (std::size_t i = 0; i < row.size() / sizeof(float); ++i) {
    const auto a = element_at<float>(row.data(), i);
    const auto b = element_at<float>(value.data(), i);
    const std::array terms{a * b, (a - b) * (a - b), std::abs(a - b), a * b};
    sums = {sums[0] + terms.at(static_cast<std::size_t>(metric)), sums[1] + (a * a), sums[2] + (b * b)};
  }
  if (metric == vectors::Metric::cosine)
    return 1 - std::clamp(sums[0] / std::sqrt(double{sums[1]} * sums[2]), -1.0, 1.0);
  if (metric == vectors::Metric::l2) return std::sqrt(double{sums[0]});
  return metric == vectors::Metric::l1 ? sums[0] : -sums[0];
}

TEST_P(IndexBounds, AndKeyRangesHoldForSumsInFloat32) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t dimensions = *rc::gen::element(1U, 2U, pick(3, 100), 2000U);
    const Vectors rows = awkward_vectors(40, dimensions, random);
    const Vectors values = pick(0, 1) == 0 ? rows : awkward_vectors(40, dimensions, random);
    const Bytes value = values[pick(0, 39)];
    const index::Question question{.measure = index::Measure::floats,
                                   .metric = static_cast<vectors::Metric>(pick(0, 3)),
                                   .is_in_float32 = true,
                                   .nans_first = pick(0, 1) == 0};
    RC_PRE(question.metric != vectors::Metric::cosine || !vectors::FloatVector{value}.is_zero());
    const std::vector<float> bounds = bounds_of(index::Coder(rows.corpus()), rows, 8, question, value);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      const double key = question.key_of(distance_in_float32(question.metric, rows[i], value));
      const index::KeyRange range = index::KeyFunction(question, value)({rows[i]});
      RC_ASSERT(bounds[i] <= key);
      RC_ASSERT(range.least <= key);
      RC_ASSERT(key <= range.most);
    }
  });
}

// The axes come from rows near a plane, or on one, or all alike. The rows that are coded fit them or not.
TEST_P(IndexBounds, OnAxesAreNeverAboveTheDistance) {
  constexpr std::uint32_t kDimensions = 100;
  Random random(1);
  for (const std::uint32_t directions : {0U, 1U, 20U, 100U}) {
    Vectors rows = vectors_in_span(index::Coder::kRowsForAxes, kDimensions, directions, random);
    std::shared_ptr<const index::Coder> coder;
    const index::Coder whole(rows.corpus());
    whole.shorten(rows.corpus(), coder).finish();
    ASSERT_EQ(coder->pitch(), directions <= 32 ? 32 : 64);
    if (directions == 20) {
      EXPECT_TRUE(coder->suits_four_bits(rows.corpus()));
      EXPECT_FALSE(coder->suits_four_bits(random.float_vectors(2000, kDimensions).corpus()));
    }
    for (int round = 0; round < 10; ++round) {
      const Vectors others = awkward_vectors(50, kDimensions, random);
      for (std::uint32_t i = 0; i < others.size(); ++i) rows.add(others[i]);
    }
    for (std::uint32_t i = 0; i < 30; ++i) {
      const Bytes value = rows[rows.size() - 1 - (20 * i)];
      const auto metric =
          std::array{vectors::Metric::cosine, vectors::Metric::l2, vectors::Metric::inner_product}[i % 3];
      EXPECT_TRUE(are_lower_bounds(*coder, rows, 4, {.metric = metric}, value)) << directions << " " << i;
    }
  }
}

// Uniform codes of b bits have an error of about 2^-b of the length.
TEST_P(IndexBounds, AreCloseForNoise) {
  Random random(1);
  const Vectors rows = random.float_vectors(100, 256);
  const Vectors value = random.float_vectors(1, 256);
  const index::Coder coder(rows.corpus());
  for (const auto metric : {vectors::Metric::cosine, vectors::Metric::l2, vectors::Metric::l1}) {
    for (const auto& [bits, least_share] : {std::pair(4U, 0.85), std::pair(8U, 0.98)}) {
      const std::vector<float> bounds = bounds_of(coder, rows, bits, {.metric = metric}, value[0]);
      for (std::uint32_t i = 0; i < rows.size(); ++i)
        EXPECT_GT(bounds[i], least_share * vectors::reference::distance(metric, {rows[i]}, {value[0]}));
    }
  }
}

// The greatest codes of the most dimensions have the greatest product, and longer vectors have no bound.
TEST_P(IndexBounds, HoldForTheLongestVectors) {
  for (const std::uint32_t dimensions : {index::kMostCodedDimensions, 3 * index::kMostCodedDimensions}) {
    Vectors rows(Element::float32);
    for (const float component : {1.0F, -1.0F}) rows.add(bytes_of<float>(std::vector(dimensions, component)));
    const std::vector<float> bounds = bounds_of(index::Coder(rows.corpus()), rows, 8, {}, rows[0]);
    EXPECT_LE(bounds[0], 0);
    EXPECT_LE(bounds[1], 2);
    EXPECT_EQ(bounds[1] > 1.99, dimensions == index::kMostCodedDimensions);
  }
}

TEST_P(IndexBounds, TakeFourBitsOnlyWhereThoseLeaveFewRows) {
  Random random(1);
  const Vectors flat = vectors_in_span(2000, 64, 8, random);
  const Vectors twins = vectors_in_span(2000, 64, 1, random);  // in two directions alone
  EXPECT_TRUE(index::Coder(flat.corpus()).suits_four_bits(flat.corpus()));
  EXPECT_FALSE(index::Coder(twins.corpus()).suits_four_bits(twins.corpus()));
}

std::vector<Runner> cpu_runners() {
  std::vector<Runner> runners = all_runners();
  std::erase_if(runners, [](const Runner& runner) { return runner.simd_target == 0; });
  return runners;
}

INSTANTIATE_ON_RUNNERS(IndexBounds, cpu_runners());

}  // namespace
}  // namespace minima::testing
