#include "core/vectors/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/elements.hpp"

namespace minima::vectors::reference {
namespace {

template <class Term>
double sum(Bytes a, Bytes b, const Term& term) {
  std::array<double, 8> s{};
  for (std::size_t i = 0; i < a.size() / sizeof(float); ++i) {
    s[i % 8] += term(double{element_at<float>(a.data(), i)}, double{element_at<float>(b.data(), i)});
  }
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

double product(Bytes a, Bytes b) {
  return sum(a, b, [](double x, double y) { return x * y; });
}

}  // namespace

double distance(Metric metric, Bytes a, Bytes b) {
  switch (metric) {
    case Metric::inner_product:
      return 0 - product(a, b);
    case Metric::l1:
      return sum(a, b, [](double x, double y) { return std::abs(x - y); });
    case Metric::l2:
      return std::sqrt(sum(a, b, [](double x, double y) { return (x - y) * (x - y); }));
    case Metric::cosine: {
      const double norms = std::sqrt(product(a, a) * product(b, b));
      return norms == 0 ? 1 : 1 - std::clamp(product(a, b) / norms, -1.0, 1.0);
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
      const double found = distance(options.metric, corpus.vector(a), other.vector(b));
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
