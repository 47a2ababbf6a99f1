#include "core/vectors/filter.hpp"

#include <algorithm>

#include "core/vectors/sums.hpp"

namespace minima::vectors {

Filter::Filter(const Search& search, Precision precision) : metric_(search.options.metric) {
  const double adding = (search.dimensions + 8) * 0x1p-23;
  if (metric_ == Metric::l1) {
    l1_weight_ = 1 - adding;
    return;
  }
  const double rounding = std::ldexp(1.001, 1 - static_cast<int>(precision));
  score_error_ = (rounding + (3 * adding)) * kStoredLength * kStoredLength;
}

std::vector<double> center_of(const Search& search) {
  constexpr std::uint32_t kMostSamples = 31;
  constexpr std::uint32_t kVectorsPerSample = 16;
  std::vector<double> center(search.dimensions);
  const Metric metric = search.options.metric;
  if (metric == Metric::l1 || metric == Metric::inner_product || search.b.size() == 0) return center;

  const Filter filter(search, Precision::float32);
  const std::uint32_t count = std::min(divide_up(search.b.size(), kVectorsPerSample), kMostSamples);
  const auto sample = [&](std::uint32_t i) { return search.vector_b(i * (search.b.size() / count)); };
  std::vector<double> scales(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    scales[i] = filter.scale(sums_of(Metric::inner_product, sample(i), sample(i)).pairs);
  }
  std::vector<double> values(count);
  for (std::uint32_t dimension = 0; dimension < search.dimensions; ++dimension) {
    for (std::uint32_t i = 0; i < count; ++i) values[i] = sample(i)[dimension] * scales[i];
    std::ranges::nth_element(values, values.begin() + (count / 2));
    center[dimension] = values[count / 2];
  }
  return center;
}

}  // namespace minima::vectors
