#include "core/index/axes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/vectors/sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/index/axes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::index::HWY_NAMESPACE {

// A matrix product, in tiles of eight rows by one or two registers. Speed is limited by the multiply-adds.
// NOLINTNEXTLINE(misc-use-internal-linkage)
void project_rows(const Axes& axes, std::span<const float> rows, float* projections) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, Axes::kAtOnce / 2> tag;
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  constexpr std::size_t kWidth = kLanes == 16 ? 2 : 1;  // only AVX-512 has the registers for more
  const std::size_t dimensions = axes.dimensions();
  for (std::size_t first_row = 0; first_row * dimensions < rows.size(); first_row += Axes::kRowsAtOnce) {
    const float* const tile = &rows[first_row * dimensions];
    for (std::size_t first = 0; first < axes.count; first += kWidth * kLanes) {
      hn::Vec<decltype(tag)> sums[Axes::kRowsAtOnce * kWidth];  // NOLINT(*-avoid-c-arrays): these stay in registers
#pragma GCC unroll 16
      for (auto& sum : sums) sum = hn::Zero(tag);
      for (std::size_t at = 0; at < dimensions; ++at) {
        const float* const own = &axes.components[(at * axes.count) + first];
#pragma GCC unroll 16
        for (std::size_t i = 0; i < Axes::kRowsAtOnce * kWidth; ++i) {
          sums[i] = hn::MulAdd(hn::LoadU(tag, own + (i % kWidth * kLanes)),
                               hn::Set(tag, tile[(i / kWidth * dimensions) + at]), sums[i]);
        }
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Axes::kRowsAtOnce * kWidth; ++i)
        hn::StoreU(sums[i], tag,
                   projections + ((first_row + (i / kWidth)) * axes.count) + first + (i % kWidth * kLanes));
    }
  }
}

}  // namespace minima::index::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::index {

HWY_EXPORT(project_rows);

namespace {

// Projecting on more would take longer than loading the index does.
constexpr std::uint32_t kMostAxes = 224;

double product_of(const std::vector<double>& a, const std::vector<double>& b) {
  const auto view = [](const auto& own) { return vectors::FloatVector{bytes_of<double>(own), Element::float64}; };
  return vectors::sums_of(vectors::Metric::inner_product, view(a), view(b)).pairs;
}

// Gram-Schmidt in float64, twice over, which leaves them orthogonal to its last digits. An axis that the earlier ones
// nearly span becomes zeros.
Steps make_orthonormal(Axes& axes) {
  std::vector<std::vector<double>> done;
  for (std::size_t number = 0; number < axes.count; ++number) {
    std::vector<double> own(axes.dimensions());
    for (std::size_t at = 0; at < own.size(); ++at) own[at] = axes.components[(at * axes.count) + number];
    const double before = product_of(own, own);
    for (std::size_t i = 0; i < 2 * done.size(); ++i) {
      const std::vector<double>& other = done[i % done.size()];
      const double along = product_of(own, other);
      for (std::size_t at = 0; at < own.size(); ++at) own[at] -= along * other[at];
    }
    const double after = product_of(own, own);
    const double factor = after > 1e-16 * before ? 1 / std::sqrt(after) : 0;
    for (std::size_t at = 0; at < own.size(); ++at)
      axes.components[(at * axes.count) + number] = static_cast<float>(own[at] *= factor);
    done.push_back(std::move(own));
    co_await next_step();
  }
}

// Only the first `used` components of each are not zero.
Axes random_axes(std::uint32_t count, std::size_t dimensions, std::size_t used) {
  std::minstd_rand random;  // NOLINT(*-random-generator-seed, cert-*): the same times at each load
  Axes axes{.count = count, .components = std::vector<float>(dimensions * count)};
  std::generate_n(axes.components.begin(), used * count,
                  [&] { return std::uniform_real_distribution(-1.0F, 1.0F)(random); });
  return axes;
}

Axes product_of(std::span<const float> rows, const Axes& axes) {
  Axes result{.count = axes.count, .components = std::vector<float>(rows.size() / axes.dimensions() * axes.count)};
  axes.project(rows, result.components);
  return result;
}

}  // namespace

void Axes::project(std::span<const float> rows, std::span<float> projections) const {
  HWY_DYNAMIC_DISPATCH(project_rows)(*this, rows, projections.data());
}

// Each of the projection's components is a sum of that many rounded terms, with rounded factors.
float Axes::rounding() const {
  return std::sqrt(static_cast<float>(count)) * static_cast<float>(dimensions() + 8) * 0x1.1p-23F;
}

// Subspace iteration, which brings the axes nearly into the order of their spread. Those that are kept are then mixed
// at random, so that all have a like spread, and one step of the codes suits them all.
Steps find_axes(std::span<const float> sample, std::uint32_t dimensions, Axes& axes) {
  constexpr int kIterations = 3;
  constexpr double kEnoughSpread = 0.98;
  const std::size_t rows = sample.size() / dimensions;
  std::vector<float> transposed(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) transposed[(i % dimensions * rows) + (i / dimensions)] = sample[i];
  const std::uint32_t most = std::min(kMostAxes, dimensions * 2 / 3 / Axes::kAtOnce * Axes::kAtOnce);
  if (most == 0) co_return;
  Axes found = random_axes(most, dimensions, dimensions);
  for (int i = 0; i < kIterations; ++i) {
    const Axes projections = product_of(sample, found);
    co_await next_step();
    found = product_of(transposed, projections);
    co_await make_orthonormal(found);
  }

  const Axes projections = product_of(sample, found);
  std::vector<double> spreads(most / Axes::kAtOnce);
  for (std::size_t i = 0; i < projections.components.size(); ++i)
    spreads[i % most / Axes::kAtOnce] += projections.components[i] * projections.components[i];
  std::partial_sum(spreads.begin(), spreads.end(), spreads.begin());
  const double enough = kEnoughSpread * std::inner_product(sample.begin(), sample.end(), sample.begin(), 0.0);
  const auto groups = static_cast<std::uint32_t>(std::ranges::lower_bound(spreads, enough) - spreads.begin()) + 1;
  const std::uint32_t count = std::min(most, groups * Axes::kAtOnce);
  axes = product_of(found.components, random_axes(count, most, count));
  co_await make_orthonormal(axes);
}

}  // namespace minima::index
#endif
