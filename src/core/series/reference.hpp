// The reference: distances by the definition, in extended precision, with none of the fast code's arithmetic.
#pragma once

#include <span>
#include <vector>

namespace minima::series::reference {

// The distance from each window of `a` to each window of `b`; NaN where either has a gap.
std::vector<std::vector<double>> distances(std::span<const double> a, std::span<const double> b, std::size_t size,
                                           bool normalized);

}  // namespace minima::series::reference
