#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>

#include "core/corpus.hpp"
#include "core/input.hpp"
#include "support/vectors.hpp"

namespace minima::testing {
namespace {

class InputOfSize : public ::testing::TestWithParam<std::size_t> {};

TEST_P(InputOfSize, ReadsBackInPlaceAndThroughItsFile) {
  const Vector bytes = Random(1).vector(GetParam());
  const auto expect_contents = [&](Input input) {
    EXPECT_EQ(input.next_value<std::uint8_t>(), 7);
    EXPECT_TRUE(std::ranges::equal(input.next_array<std::uint8_t>(), bytes));
    EXPECT_EQ(input.next_value<double>(), 0.25);
    EXPECT_TRUE(input.at_end());
  };

  InputBuffer buffer;
  buffer.add_value<std::uint8_t>(7);
  buffer.add_array<std::uint8_t>(bytes);
  buffer.add_value(0.25);
  expect_contents(buffer.finish());

  const ipc::Descriptor file = buffer.release_file();
  expect_contents(Input(ipc::Mapping(file, ipc::Protection::read).bytes()));
  EXPECT_NE(ftruncate(file.number(), 0), 0);
  EXPECT_LT(pwrite(file.number(), "x", 1, 0), 0);
}

INSTANTIATE_TEST_SUITE_P(Bytes, InputOfSize, ::testing::Values(0, 1, 15, 262'100, 262'128, 262'145, 3'000'001));

TEST(Input, ManySmallPiecesKeepTheirOrderAcrossBuffers) {
  Random random(2);
  const Vector bytes = random.vector(9'000'000);
  InputBuffer buffer;
  for (std::size_t done = 0; done < bytes.size();) {
    const bool is_large = random.between(0, 400) == 0;  // then it passes the buffers by
    const std::size_t size = std::min<std::size_t>(is_large ? 1'500'000 : random.between(0, 9000), bytes.size() - done);
    ASSERT_EQ(buffer.append(Bytes(bytes).subspan(done, size)), done);
    done += size;
  }
  buffer.close_array();
  EXPECT_TRUE(std::ranges::equal(buffer.finish().next_array<std::uint8_t>(), bytes));
}

TEST(Input, RefusesAnArrayOutsideItsMemory) {
  const std::vector<std::uint64_t> memory{0, 1000, 1};
  Input input(bytes_of<std::uint64_t>(memory));
  EXPECT_THROW(input.next_array<std::uint8_t>(), Error);
}

TEST(Corpus, TakesTheOrderThatItIsGiven) {
  InputBuffer buffer;
  CorpusWriter writer(buffer, "query");
  writer.add(Vector{1, 2, 3});
  writer.add(Vector{7});
  writer.finish(std::vector<std::uint32_t>{1, 0});

  Input input = buffer.finish();
  const Corpus corpus = Corpus::read(input);
  ASSERT_EQ(corpus.size(), 2);
  EXPECT_TRUE(std::ranges::equal(Bytes(corpus.data(0), corpus.length(0)), Vector{7}));
  EXPECT_TRUE(std::ranges::equal(Bytes(corpus.data(1), corpus.length(1)), Vector{1, 2, 3}));
}

}  // namespace
}  // namespace minima::testing
