// The reductions against the reference, bit for bit, on every instruction set and the GPU.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <limits>

#include "core/reductions/operation.hpp"
#include "core/reductions/reference.hpp"
#include "kernels/reductions/operation.hpp"
#include "support/vectors.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

using reductions::Goal;
using reductions::Minimum;
namespace reference = reductions::reference;

enum class Flavor : std::uint8_t { spread, ties, any_bits, special };

template <class T>
T any_element(Random& random, Flavor flavor) {
  using Limits = std::numeric_limits<T>;
  if (flavor == Flavor::spread) return static_cast<T>(random.between(0, 1'000'000));
  if (flavor == Flavor::ties) return static_cast<T>(random.between(0, 500) == 0 ? 1 : 2);
  if (flavor == Flavor::any_bits) return element_at<T>(random.vector(sizeof(T)).data(), 0);
  const std::array<T, 6> special{Limits::quiet_NaN(),   static_cast<T>(-Limits::signaling_NaN()),
                                 Limits::infinity(),    Limits::max(),
                                 static_cast<T>(-T{0}), T{0}};
  return special[random.between(0, 1000) == 0 ? random.between(0, 5) : random.between(0, 1)];
}

template <class T>
std::vector<T> any_data(Random& random, std::size_t count, Flavor flavor) {
  std::vector<T> data(count);
  for (T& element : data) element = any_element<T>(random, flavor);
  return data;
}

template <class T>
std::vector<std::uint64_t> bits_of(const std::vector<T>& elements) {
  std::vector<std::uint64_t> bits(elements.size());
  for (std::size_t i = 0; i < bits.size(); ++i) std::memcpy(&bits[i], &elements[i], sizeof(T));
  return bits;
}

template <class T>
std::vector<std::uint64_t> bits_of(const std::vector<Minimum<T>>& minima) {
  std::vector<std::uint64_t> bits(2 * minima.size());
  for (std::size_t i = 0; i < minima.size(); ++i) {
    std::memcpy(&bits[2 * i], &minima[i].value, sizeof(T));
    bits[(2 * i) + 1] = minima[i].position;
  }
  return bits;
}

class Reductions : public OnRunner {
 protected:
  template <class Record, class T>
  std::vector<std::uint64_t> run(Goal goal, std::span<const T> data, std::uint32_t width) {
    const reductions::Options options{.goal = goal, .element = kElementOf<T>, .width = width};
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_gpu()) {
        InputBuffer input;
        input.add_value(options);
        input.add_array(data);
        return bits_of(records_of<Record>(*reductions::start_on_gpu(input.finish(), context())));
      }
    }
    Vector unaligned(data.size_bytes() + 1);
    std::ranges::copy(bytes_of(data), unaligned.begin() + 1);
    const auto reduction = reductions::Reduction::of(options, Bytes(unaligned).subspan(1));
    return bits_of(records_of<Record>(*start_on_this_thread(reduction)));
  }

  template <class T>
  ::testing::AssertionResult excess_agrees(std::span<const T> data, std::uint32_t width) {
    const std::vector<T> expected = reference::excess(data, width);
    const std::size_t fitting = expected.size();
    try {
      const std::vector<std::uint64_t> found = run<T>(Goal::excess, data, width);
      return same("excess", found, bits_of(expected));
    } catch (const Error& error) {
      const std::string place = fmt::format("position {} of segment {} ", fitting % width, fitting / width);
      return ::testing::AssertionResult(std::string_view(error.what()).find(place) != std::string_view::npos)
             << error.what() << ", not " << place;
    }
  }

  template <class T>
  ::testing::AssertionResult agrees(const std::vector<T>& elements, std::uint32_t width) {
    const std::span<const T> data = elements;
    const std::span<const T> rows = data.first(data.size() / width * width);
    auto result = same("minima", run<Minimum<T>>(Goal::minima, data, width), bits_of(reference::minima(data, width)));
    if (result) {
      result = same("broadcast", run<T>(Goal::broadcast, data, width), bits_of(reference::broadcast(data, width)));
    }
    if (result) result = excess_agrees(data, width);
    if (result) result = same("columns", run<T>(Goal::columns, rows, width), bits_of(reference::columns(rows, width)));
    return result << " (" << data.size() << ' ' << name_of(kElementOf<T>) << ", width " << width << ')';
  }
};

TEST_P(Reductions, AgreeWithTheReference) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t width = *rc::gen::element(pick(1, 20), pick(1, 140), pick(1, 5000), pick(1, 20'000));
    const std::uint32_t count = *rc::gen::element(pick(0, 3 * width), pick(0, 20'000));
    const auto flavor = static_cast<Flavor>(pick(0, 3));
    set_batch_records(*rc::gen::element(pick(50, 300), 50'000U));
    with_type(static_cast<Element>(pick(0, 3)),
              [&]<class T>(T /*type*/) { require(agrees(any_data<T>(random, count, flavor), width)); });
  });
}

TEST_P(Reductions, AgreeAtTheWidthsWhereMethodsChange) {
  Random random(1);
  for (const Element element : {Element::uint8, Element::int32, Element::float32, Element::float64}) {
    const auto tile = static_cast<std::uint32_t>((16 << 10) / size_of(element));
    for (const std::uint32_t width :
         {1U, 10U, 15U, 16U, 30U, 64U, 80U, 256U, 257U, 320U, 512U, 513U, tile, tile + 1, (16 * tile) + 1}) {
      with_type(element, [&]<class T>(T /*type*/) {
        EXPECT_TRUE(agrees(any_data<T>(random, (2 * width) + (2 * tile) + 7, Flavor::spread), width));
      });
    }
  }
}

TEST_P(Reductions, FindTheLastByteOfASegment) {
  for (const std::uint32_t width : {256U, 257U}) {
    std::vector<std::uint8_t> data(width, 255);
    data.back() = 254;
    EXPECT_EQ(run<Minimum<std::uint8_t>>(Goal::minima, std::span<const std::uint8_t>(data), width),
              (std::vector<std::uint64_t>{254, width - 1}));
  }
}

TEST_P(Reductions, FindAnInfinityFarAmongNans) {
  std::vector<float> data(200'000, std::numeric_limits<float>::quiet_NaN());
  EXPECT_TRUE(agrees(data, 200'000));
  data[150'001] = data[170'000] = std::numeric_limits<float>::infinity();
  EXPECT_EQ(run<Minimum<float>>(Goal::minima, std::span<const float>(data), 200'000),
            (std::vector<std::uint64_t>{0x7f800000, 150'001}));
}

INSTANTIATE_ON_RUNNERS(Reductions, all_runners());

class LargeReductions : public Reductions {};

TEST_P(LargeReductions, OneSegmentOfAHundredMillion) {
  constexpr std::uint32_t kCount = 100'000'000;
  for (const Element element : {Element::uint8, Element::int32, Element::float32, Element::float64}) {
    with_type(element, [&]<class T>(T /*type*/) {
      std::vector<T> data(kCount, 9);
      data[77'777'777] = data[kCount - 1] = 3;
      EXPECT_EQ(run<Minimum<T>>(Goal::minima, std::span<const T>(data), kCount),
                bits_of(std::vector<Minimum<T>>{{3, 77'777'777}}));
    });
  }
}

// A card holds some megabytes in its shared memory: several of the first segments at a time, but none of the second.
TEST_P(LargeReductions, SubtractFromMoreThanACardHoldsAtOnce) {
  Random random(1);
  const std::vector<double> data = any_data<double>(random, 6'000'000, Flavor::spread);
  for (const std::uint32_t width : {10'001U, 5'000'000U}) EXPECT_TRUE(excess_agrees<double>(data, width)) << width;
}

INSTANTIATE_ON_RUNNERS(LargeReductions, fastest_runners());

}  // namespace
}  // namespace minima::testing
