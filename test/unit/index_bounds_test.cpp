// Each row's bound, from codes of both widths, against its exact distance.
#include <algorithm>
#include <cmath>

#include "core/index/coder.hpp"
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
  std::vector<float> bounds;
  while (bounds.size() < rows.size()) {
    const std::uint32_t count = std::min(rows.size() - static_cast<std::uint32_t>(bounds.size()), index::kBlockRows);
    index::Ranks ranks{};
    const index::BlockBound lowest =
        coder.rank(coded, bits, &blocks[bounds.size() / index::kBlockRows * block_bytes], count, ranks);
    for (std::uint32_t i = 0; i < count; ++i) bounds.push_back(index::bound_in(ranks[i]));
    std::ranges::sort(ranks);
    EXPECT_EQ(std::pair(lowest.least, lowest.rest), std::pair(ranks[0], ranks[1]));
  }
  return bounds;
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
      const index::Question question{.nulls_first = pick(0, 1) == 0,
                                     .metric = static_cast<vectors::Metric>(pick(0, 3))};
      RC_PRE(question.metric != vectors::Metric::cosine || !vectors::FloatVector{value}.is_zero());
      const std::vector<float> bounds = bounds_of(coder, rows, bits, question, value);
      for (std::uint32_t i = 0; i < rows.size(); ++i) {
        const double distance = vectors::reference::distance(question.metric, {rows[i]}, {value});
        RC_ASSERT(bounds[i] <= (std::isnan(distance) ? question.null_distance() : distance));
      }
    }
  });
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
  Vectors flat(Element::float32);  // near a plane, where distances differ widely
  Vectors twins(Element::float32);
  const Vectors axes = random.float_vectors(8, 64);
  for (std::uint32_t i = 0; i < 2000; ++i) {
    std::vector<float> one(64);
    std::vector<float> other(64);
    for (std::uint32_t axis = 0; axis < axes.size(); ++axis) {
      const float weight = random.real();
      for (std::size_t at = 0; at < one.size(); ++at) one[at] += weight * element_at<float>(axes[axis].data(), at);
    }
    for (std::size_t at = 0; at < one.size(); ++at)
      other[at] = element_at<float>(axes[i / 1000].data(), at) + (random.real() / 100);
    flat.add(bytes_of<float>(one));
    twins.add(bytes_of<float>(other));
  }
  EXPECT_EQ(index::Coder(flat.corpus()).bits_for(flat.corpus()), 4);
  EXPECT_EQ(index::Coder(twins.corpus()).bits_for(twins.corpus()), 8);
}

std::vector<Runner> cpu_runners() {
  std::vector<Runner> runners = all_runners();
  std::erase_if(runners, [](const Runner& runner) { return runner.simd_target == 0; });
  return runners;
}

INSTANTIATE_ON_RUNNERS(IndexBounds, cpu_runners());

}  // namespace
}  // namespace minima::testing
