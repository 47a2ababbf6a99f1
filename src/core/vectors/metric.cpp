#include "core/vectors/metric.hpp"

#include <array>

#include "core/names.hpp"

namespace minima::vectors {

std::optional<Metric> metric_named(std::string_view name) {
  constexpr std::array<std::string_view, 5> kNames{"cosine", "l2", "l1", "inner_product", "hamming"};
  const std::size_t place = place_of_name("metric", name, kNames);
  return place + 1 < kNames.size() ? std::optional(static_cast<Metric>(place)) : std::nullopt;
}

}  // namespace minima::vectors
