#include <gtest/gtest.h>

#include "core/slices/operation.hpp"
#include "core/slices/parts.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/tuning.hpp"
#include "support/vectors.hpp"

namespace minima::testing {
namespace {

using slices::Block;
using slices::Search;

std::uint64_t differences_in(const Search& search, const Block& block) {
  std::uint64_t count = 0;
  for (std::uint32_t a = block.a.begin; a < block.a.end; ++a) {
    for (std::uint32_t b = block.b.begin; b < block.b.end; ++b) {
      const slices::PairSlices slices(search, block, a, b);
      if (search.counts(a, b)) count += slices.slice_pairs() * slices.slicing.size_bytes;
    }
  }
  return count;
}

void expect_equal_parts(Search search) {
  const auto whole = static_cast<double>(differences_in(search, blocks_of_part(search).front()));
  ASSERT_GT(whole, 0);
  search.options.parts = 7;
  for (search.options.part = 0; search.options.part < 7; ++search.options.part) {
    std::uint64_t count = 0;
    for (const Block& block : blocks_of_part(search)) count += differences_in(search, block);
    EXPECT_NEAR(static_cast<double>(count), whole / 7, whole / 7 * 0.02);
  }
}

TEST(SliceParts, AreNearEqualInWorkWhenLongVectorsComeFirst) {
  Vectors vectors;
  for (std::uint32_t i = 0; i < 1000; ++i) vectors.add(Vector(i < 100 ? 4000 : 100));
  expect_equal_parts(Search::within({.slicing = {20, 20}}, vectors.corpus()));
}

TEST(SliceParts, AreNearEqualInWorkWithVectorsShorterThanTheSize) {
  Vectors vectors;
  for (std::uint32_t i = 0; i < 2000; ++i) vectors.add(Vector(std::min(1000 + i, 2000U)));
  expect_equal_parts(Search::within({.slicing = {2000, 1}}, vectors.corpus()));
}

// Unfinished jobs of format 1 name their parts by number. These are the first pairs of the parts in release 0.1.0.
TEST(SliceParts, AreCutWhereStoredJobsExpect) {
  using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  const auto cuts = [](Search search) {
    search.options.parts = 5;
    Pairs firsts;
    for (search.options.part = 1; search.options.part < 5; ++search.options.part) {
      const Block first = blocks_of_part(search).front();
      firsts.emplace_back(first.a.begin, first.b.begin);
    }
    return firsts;
  };
  const Vectors rows = Random(1).vectors(300, 1, 3000);
  const Vectors queries = Random(2).vectors(2, 500, 900);
  EXPECT_EQ(cuts(Search::within({.slicing = {264, 264}}, rows.corpus())),
            (Pairs{{29, 142}, {59, 215}, {104, 193}, {165, 169}}));
  EXPECT_EQ(
      cuts(Search::within({.slicing = {264, 4}, .metric = slices::Metric::hamming, .max_distance = 1}, rows.corpus())),
      (Pairs{{29, 109}, {58, 288}, {103, 277}, {164, 0}}));
  EXPECT_EQ(cuts(Search::between({.slicing = {100, 7}, .lags = {-50, 300}, .max_distance = 10}, queries.corpus(),
                                 rows.corpus())),
            (Pairs{{0, 142}, {0, 279}, {1, 87}, {1, 197}}));
}

TEST(SliceCosts, TwoOddRowsBarelyChangeTheEstimate) {
  Vectors vectors(std::vector(7000, Vector(4000)));
  const auto cost = [&] {
    const Search search = Search::within({.slicing = {264, 264}}, vectors.corpus());
    return estimate(search, blocks_of_part(search).front(), slices::gpu_tuning(100)).cut_cost;
  };
  const double before = cost();
  vectors.add(Vector(100));
  vectors.add(Vector(1 << 20));
  EXPECT_LT(cost(), 1.2 * before);
}

TEST(SliceParts, DivideASingleQueryRow) {
  const Vectors query({Vector(500)});
  const Vectors vectors = Random(1).vectors(2000, 100, 900);
  expect_equal_parts(Search::between({.slicing = {20, 20}}, query.corpus(), vectors.corpus()));
}

TEST(SlicePlanner, CutsOneHugePairIntoSteps) {
  const Vectors vectors({Vector(1 << 20), Vector(1 << 20)});
  const Search search = Search::within({.slicing = {264, 1}}, vectors.corpus());
  const slices::Tuning tuning = slices::cpu_tuning(1);
  slices::Planner planner(search, tuning, blocks_of_part(search));
  std::uint64_t covered = 0;
  while (const auto planned = planner.next()) {
    ASSERT_LE(planned->work.cost, tuning.step_cost);
    covered += differences_in(search, planned->block);
  }
  const std::uint64_t slices = (1 << 20) - 263;
  EXPECT_EQ(covered, slices * slices * 264);
}

double planned_cost(const slices::Options& options, const Vectors& vectors, const slices::Tuning& tuning) {
  const Search search = Search::within(options, vectors.corpus());
  slices::Planner planner(search, tuning, blocks_of_part(search));
  double cost = 0;
  while (const auto planned = planner.next()) cost += planned->work.cost;
  return cost;
}

TEST(SlicePlanner, TheCostOfOverlappingSlicesHardlyGrowsWithTheirSize) {
  const Vectors vectors({Vector(1 << 20), Vector(1 << 20)});
  for (const slices::Tuning& tuning : {slices::cpu_tuning(1), slices::gpu_tuning(100)}) {
    EXPECT_LT(planned_cost({.slicing = {20'000, 1}}, vectors, tuning),
              2 * planned_cost({.slicing = {200, 1}}, vectors, tuning));
  }
}

// A CPU step is cut again into pieces, with this least cost.
TEST(SlicePlanner, CuttingFinelyAddsLittleWorkEvenForVeryLongSlices) {
  const Vectors vectors({Vector(4'000'000), Vector(4'000'000)});
  for (const slices::Options& options :
       {slices::Options{.slicing = {1'000'000, 4}, .lags = {-40, 40}},
        {.slicing = {80'000, 4}, .metric = slices::Metric::hamming, .lags = {-400, 400}},
        {.slicing = {30'000, 1}, .lags = {-9000, 9000}, .min_activity = 1}}) {
    const Search search = Search::within(options, vectors.corpus());
    slices::Planner steps(search, slices::cpu_tuning(1), blocks_of_part(search));
    int count = 0;
    for (; const auto step = steps.next(); ++count) {
      slices::Planner pieces(search, slices::cpu_tuning(1), {step->block});
      pieces.set_step_cost(2e7);
      double cost = 0;
      while (const auto piece = pieces.next()) cost += piece->work.cost;
      ASSERT_LT(cost, 10 * slices::cpu_tuning(1).step_cost) << options.slicing.size_bytes;
      ASSERT_GT(cost, 0);
    }
    EXPECT_GT(count, 0);
  }
}

TEST(SlicePlanner, LagsSaveWork) {
  const Vectors vectors(std::vector(100, Vector(40'000)));
  for (const slices::Tuning& tuning : {slices::cpu_tuning(1), slices::gpu_tuning(100)}) {
    for (const std::uint32_t shift : {1U, 4U, 64U}) {
      EXPECT_LT(planned_cost({.slicing = {64, shift}, .lags = {-100, 100}}, vectors, tuning),
                planned_cost({.slicing = {64, shift}}, vectors, tuning) / 5);
    }
  }
}

TEST(SliceAreas, CountTheSlicePairsOfEveryBand) {
  for (std::int32_t least = -9; least <= 9; ++least) {
    for (std::int32_t most = -9; most <= 9; ++most) {
      std::uint64_t count = 0;
      for (int i = 3; i < 8; ++i) {
        for (int j = 2; j < 10; ++j) count += j - i >= least && j - i <= most ? 1 : 0;
      }
      EXPECT_EQ(slices::Area({3, 8}, {2, 10}, {least, most}).slice_pairs(), count);
    }
  }
}

TEST(SliceLimits, ASlicePastTheLimitIsRefusedOnlyIfSomePairWouldUseIt) {
  const Vector longer(slices::kMaxSliceBytes + 1);
  const slices::Options whole{.slicing = {.size_bytes = 0x7fffffff, .shift_bytes = 0x7fffffff}};
  EXPECT_THROW(slices::closest_slices(longer, longer, whole, [] {}), Error);
  EXPECT_EQ(slices::closest_slices(longer, Vector{3}, whole, [] {}).value_or(slices::Match{}).distance, 3);
}

TEST(SliceLimits, KIsClampedBeforeItIsChecked) {
  const slices::Options options{.goal = slices::Goal::neighbors, .slicing = {1, 1}, .k = 0x7fffffff};
  const Vectors most(std::vector(10'000, Vector{1}));
  const Vectors too_many(std::vector(10'001, Vector{1}));
  EXPECT_EQ(Search::within(options, most.corpus()).options.k, 9'999);
  EXPECT_THROW(Search::within(options, too_many.corpus()), Error);
}

}  // namespace
}  // namespace minima::testing
