// Inputs at the edges of the counters, buffers and methods.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/slices/reference.hpp"
#include "unit/slices_devices.hpp"

namespace minima::testing {
namespace {

using slices::Match;

constexpr std::uint32_t kMegabyte = 1 << 20;

slices::Options sliced(std::uint32_t size, std::uint32_t shift, std::uint32_t k = 3) {
  return {.slicing = {.size_bytes = size, .shift_bytes = shift}, .k = k};
}

class SliceExtremes : public SlicesOnDevice {
 protected:
  Random& random() { return random_; }

  Vectors of_lengths(std::initializer_list<std::uint32_t> lengths) {
    Vectors vectors;
    for (const std::uint32_t length : lengths) vectors.add(random_.vector(length));
    return vectors;
  }

 private:
  Random random_{7};
};

TEST_P(SliceExtremes, NoVectorsAndOneVector) {
  EXPECT_TRUE(agrees_with_reference({.corpus = {}, .options = sliced(4, 4)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = of_lengths({9}), .options = sliced(4, 4)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = of_lengths({9}), .against = Vectors(), .options = sliced(4, 4)}));
}

TEST_P(SliceExtremes, TheMainJobInSmall) {
  EXPECT_TRUE(agrees_with_reference({.corpus = random().vectors(150, 4000, 4000), .options = sliced(264, 264, 10)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = random().vectors(150, 500, 8000), .options = sliced(264, 264, 10)}));
}

TEST_P(SliceExtremes, LengthsFromOneByteToAMegabyte) {
  const Vectors vectors = of_lengths({kMegabyte, 1, 2, 263, 264, 265, 4097, 65'537, kMegabyte - 3});
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(264, 1021)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(kMegabyte, 10'007)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(0x7fffffff, 0x7fffffff)}));
}

TEST_P(SliceExtremes, SlicesLongerThanSharedMemory) {
  EXPECT_TRUE(
      agrees_with_reference({.corpus = random().vectors(5, 300'001, 400'000), .options = sliced(300'001, 20'011)}));
}

TEST_P(SliceExtremes, TheLongestSliceThatTilesTake) {
  tuning().direct_cost = 1e6;
  tuning().step_cost = 1e30;
  const std::uint32_t size = slices::kMaxTiledBytes;
  Vectors vectors = random().vectors(4, size, size + 20);
  vectors.add(Vector(size + 20, 0));
  vectors.add(Vector(size + 20, 255));
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(size, 1)}));
}

TEST_P(SliceExtremes, AllZeroAgainstAll255) {
  for (const std::uint32_t size : {1U, 257U, 258U, 264U, slices::kMaxTiledBytes + 1, slices::kMaxSliceBytes}) {
    const std::uint32_t length = size < 1000 ? 100 * size : size;
    const Question question{.corpus = Vectors({Vector(length, 0), Vector(length, 255)}), .options = sliced(size, size)};
    const Match expected{.distance = 255, .a = 0, .b = 1, .offset_a = 0, .offset_b = 0};
    EXPECT_EQ(pairs(question), std::vector{expected}) << "size " << size;
  }
}

TEST_P(SliceExtremes, IdenticalVectorsAllMatchAndAllTie) {
  const Question question{.corpus = Vectors(std::vector(700, Vector(40, 9))), .options = sliced(8, 8, 5)};
  EXPECT_TRUE(agrees_with_reference(question));
}

TEST_P(SliceExtremes, EveryCandidateIsBetterThanTheLast) {
  Vectors vectors;
  for (int value = 255; value >= 0; --value) vectors.add(Vector(16, static_cast<std::uint8_t>(value)));
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(16, 16, 100)}));
}

// The two vectors have more slice pairs than a key has positions. The planted slice is their only exact match,
// as a chance one among 2^33 pairs of 8 random bytes has odds of 2^-31; a later copy must lose the tie.
TEST_P(SliceExtremes, OnePairWithMoreThan2To32SlicePairs) {
  const Vector a = random().vector(140'000);
  Vector b = random().vector(70'000);
  std::copy_n(a.begin() + 100'003, 8, b.begin() + 69'001);
  std::copy_n(a.begin() + 139'000, 8, b.begin() + 5);
  const Match expected{.distance = 0, .a = 0, .b = 1, .offset_a = 100'003, .offset_b = 69'001};
  EXPECT_EQ(pairs({.corpus = Vectors({a, b}), .options = sliced(8, 1)}), std::vector{expected});
}

TEST_P(SliceExtremes, MoreSlicesThanArePackedAtOnce) {
  const Vectors wide = random().vectors(3, 50'000, 60'000);
  const Vectors narrow = random().vectors(30, 20, 30);
  EXPECT_TRUE(agrees_with_reference({.corpus = wide, .against = narrow, .options = sliced(11, 1)}));
  EXPECT_TRUE(agrees_with_reference({.corpus = narrow, .against = wide, .options = sliced(11, 1)}));
}

// 2.4 billion pairs are too many for the reference, so the answer is built in: each vector is the digits of its
// index in base 64, times 4, but for the last, which is one off the first.
TEST_P(SliceExtremes, MoreThan65536Rows) {
  constexpr std::uint32_t kRows = 70'000;
  Question question{.corpus = {}, .options = sliced(3, 3, 2)};
  const auto digit = [](std::uint32_t index, int place) {
    return static_cast<std::uint8_t>((index >> (6 * place) & 63) * 4);
  };
  for (std::uint32_t i = 0; i + 1 < kRows; ++i) question.corpus.add(Vector{digit(i, 0), digit(i, 1), digit(i, 2)});
  question.corpus.add(Vector{1, 0, 0});

  const std::vector<Match> found = neighbors(question);
  ASSERT_EQ(found.size(), 2 * kRows);
  for (const std::uint32_t row : {0U, 1U, 46'341U, 65'535U, 65'536U, 65'537U, kRows - 1}) {
    Question one{.corpus = {}, .against = question.corpus, .options = question.options};
    one.corpus.add(question.corpus[row]);
    const std::vector<Match> nearest = slices::reference::neighbors(reference_pairs(one), 3, false);
    for (std::uint32_t rank = 0; rank < 2; ++rank) {  // nearest[0] is the row itself
      Match expected = nearest[rank + 1];
      expected.a = row;
      EXPECT_EQ(found[(2 * row) + rank], expected);
    }
  }

  question.options.max_distance = 0.5;
  const Match expected{.distance = 1.0 / 3, .a = 0, .b = kRows - 1, .offset_a = 0, .offset_b = 0};
  EXPECT_EQ(pairs(question), std::vector{expected});
}

TEST_P(SliceExtremes, TheFirstResultsComeBeforeTheRestIsComputed) {
  const Question question{.corpus = random().vectors(70'000, 64, 64), .options = sliced(16, 1)};
  for (const slices::Goal goal : {slices::Goal::pairs, slices::Goal::matrix}) {
    const auto job = start(question, goal);
    std::vector<std::uint8_t> out(1024);
    int steps = 0;
    while (job->step(out).written_bytes == 0) ASSERT_LT(++steps, 100);
  }
}

INSTANTIATE_ON_RUNNERS(SliceExtremes, fastest_runners());

}  // namespace
}  // namespace minima::testing
