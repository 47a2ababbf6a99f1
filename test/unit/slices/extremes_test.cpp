// Inputs at the edges of the counters, buffers and methods.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/slices/reference.hpp"
#include "unit/slices/devices.hpp"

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
  insist_on(slices::Method::tiles);
  const std::uint32_t size = slices::kMaxTiledBytes;
  Vectors vectors = random().vectors(4, size, size + 20);
  vectors.add(Vector(size + 20, 0));
  vectors.add(Vector(size + 20, 255));
  EXPECT_TRUE(agrees_with_reference({.corpus = vectors, .options = sliced(size, 1)}));
}

TEST_P(SliceExtremes, RunningSumsOfLongSlicesAndChunks) {
  insist_on(slices::Method::diagonals);
  for (const auto [size, shift] : {slices::Slicing{1 << 17, 1}, {(1 << 17) + 1, 3}, {300'001, 20'011}}) {
    Question question{.corpus = random().vectors(2, size, size + (20 * shift)), .options = sliced(size, shift)};
    question.corpus.add(Vector(size + (9 * shift), 0));
    question.corpus.add(Vector(size + (9 * shift), 255));
    EXPECT_TRUE(agrees_with_reference(question)) << "size " << size;
  }
}

TEST_P(SliceExtremes, TheGreatestRunningSum) {
  insist_on(slices::Method::diagonals);
  const std::uint32_t size = slices::kMaxSliceBytes;
  Vector b(size + 8, 255);
  b.back() = 254;
  const Match expected{.distance = 255 - (1.0 / size), .a = 0, .b = 1, .offset_a = 0, .offset_b = 8};
  EXPECT_EQ(pairs({.corpus = Vectors({Vector(size + 8, 0), b}), .options = sliced(size, 4)}), std::vector{expected});
}

// Only running sums finish this in time. The planted stretch is the one exact match, and its first slice wins.
TEST_P(SliceExtremes, LongOverlappingSlicesOfLongVectors) {
  const Vector a = random().vector(90'000);
  Vector b = random().vector(70'000);
  std::copy_n(a.begin() + 50'003, 21'000, b.begin() + 40'001);
  const Match expected{.distance = 0, .a = 0, .b = 1, .offset_a = 50'003, .offset_b = 40'001};
  EXPECT_EQ(pairs({.corpus = Vectors({a, b}), .options = sliced(20'000, 1)}), std::vector{expected});
}

// All slice pairs would be 10^14. The better match lies just outside the lags.
TEST_P(SliceExtremes, LagsOnVeryLongVectors) {
  const Vector a = random().vector(std::size_t{10} * kMegabyte);
  Vector b = random().vector(a.size());
  std::copy_n(a.begin() + 100, 64, b.begin() + 109);
  std::copy_n(a.begin() + 9'000'000, 64, b.begin() + 9'000'008);
  b[9'000'008] ^= 1;
  Question question{.corpus = Vectors({a, b}), .options = sliced(64, 1)};
  question.options.lags = {.least = -3, .most = 8};
  const Match expected{.distance = 1.0 / 64, .a = 0, .b = 1, .offset_a = 9'000'000, .offset_b = 9'000'008};
  EXPECT_EQ(pairs(question), std::vector{expected});
  question.options.lags = {.least = 10 * kMegabyte, .most = 20 * kMegabyte};
  EXPECT_TRUE(pairs(question).empty());
}

TEST_P(SliceExtremes, OneShortQueryAgainstACorpus) {
  const Vectors corpus = random().vectors(300, 200, 4000);
  for (const std::uint32_t length : {100U, 264U, 300U}) {
    EXPECT_TRUE(agrees_with_reference({.corpus = of_lengths({length}), .against = corpus, .options = sliced(264, 4)}));
  }
}

TEST_P(SliceExtremes, InterleavedGroupsOfMoreLinksThanABatch) {
  constexpr std::uint32_t kRows = 5000;
  Question question{.corpus = {}, .options = sliced(4, 4)};
  question.options.max_distance = 0;
  std::vector<Member> expected;
  for (std::uint32_t i = 0; i < kRows; ++i) {
    question.corpus.add(Vector(4, static_cast<std::uint8_t>(i % 3)));
    expected.push_back({.index = i, .first = i % 3});
  }
  EXPECT_TRUE(same("groups", groups(question), expected));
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

// The two vectors have more slice pairs than a grade has positions. The planted slice is their only exact match,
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
  insist_on(slices::Method::tiles);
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
