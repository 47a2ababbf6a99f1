#include "core/vectors/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace minima::vectors::reference {
namespace {

template <class Term>
double sum(FloatVector a, FloatVector b, const Term& term) {
  std::array<double, 8> s{};
  for (std::size_t i = 0; i < a.size(); ++i) s[i % 8] += term(a[i], b[i]);
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

double product(FloatVector a, FloatVector b) {
  return sum(a, b, [](double x, double y) { return x * y; });
}

}  // namespace

double distance(Metric metric, FloatVector a, FloatVector b) {
  switch (metric) {
    case Metric::inner_product:
      return 0 - product(a, b);
    case Metric::l1:
      return sum(a, b, [](double x, double y) { return std::abs(x - y); });
    case Metric::l2:
      return std::sqrt(sum(a, b, [](double x, double y) { return (x - y) * (x - y); }));
    case Metric::cosine: {
      if (a.is_zero() || b.is_zero()) return kNoCosine;
      const int exponent = std::ilogb(product(a, a)) + std::ilogb(product(b, b));
      const auto scaled = [&](double sum) { return std::ldexp(sum, -exponent / 2); };
      const double norms = std::sqrt(scaled(product(a, a)) * scaled(product(b, b)));
      return 1 - std::clamp(scaled(product(a, b)) / norms, -1.0, 1.0);
    }
  }
  __builtin_unreachable();
}

std::vector<Match> search(const Options& options, const Corpus& corpus, const Corpus* against) {
  const Corpus& other = against != nullptr ? *against : corpus;
  std::vector<Match> result;
  for (std::uint32_t a = 0; a < corpus.size(); ++a) {
    std::vector<Match> row;
    for (std::uint32_t b = 0; b < other.size(); ++b) {
      if (against == nullptr && (options.goal == Goal::neighbors ? b == a : b <= a)) continue;
      const double found =
          distance(options.metric, {corpus.vector(a), corpus.element}, {other.vector(b), other.element});
      if (found <= options.max_distance) row.push_back({.distance = found, .a = a, .b = b});
    }
    if (options.goal == Goal::neighbors) {
      std::ranges::sort(row);
      row.resize(std::min<std::size_t>(row.size(), options.k));
    }
    result.insert(result.end(), row.begin(), row.end());
  }
  return result;
}

}  // namespace minima::vectors::reference
