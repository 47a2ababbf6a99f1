#include "core/vectors/metric.hpp"

#include <array>

#include "core/names.hpp"

namespace minima::vectors {

Metric metric_named(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames{"cosine", "l2", "l1", "inner_product"};
  return choose<Metric>("metric", name, kNames);
}

}  // namespace minima::vectors
