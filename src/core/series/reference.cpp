#include "core/series/reference.hpp"

#include <algorithm>
#include <cmath>

namespace minima::series::reference {
namespace {

using Precise = std::vector<long double>;

// A flat window becomes all zeros, which puts it at distance sqrt(size) from any window of standard deviation 1.
Precise normalize(Precise window) {
  const long double first = window.front();
  const bool is_whole = std::ranges::all_of(window, [](long double one) { return one == std::floor(one); });
  long double mean = 0;
  for (long double& sample : window) mean += (sample -= first) / static_cast<long double>(window.size());
  long double variance = 0;
  for (long double& sample : window) {
    sample -= mean;
    variance += sample * sample / static_cast<long double>(window.size());
  }
  const long double level = std::fabs(first + mean);
  const bool is_flat = std::sqrt(variance) <= (is_whole && level <= 0x1p53L ? 0 : 0x1p-48L * level);
  for (long double& sample : window) sample = is_flat ? 0 : sample / std::sqrt(variance);
  return window;
}

std::vector<Precise> windows_of(std::span<const double> series, std::size_t size, bool normalized) {
  std::vector<Precise> windows;
  for (; series.size() >= size; series = series.subspan(1)) {
    const Precise window(series.begin(), series.first(size).end());
    windows.push_back(normalized ? normalize(window) : window);
  }
  return windows;
}

}  // namespace

std::vector<std::vector<double>> distances(std::span<const double> a, std::span<const double> b, std::size_t size,
                                           bool normalized) {
  const std::vector<Precise> others = windows_of(b, size, normalized);
  std::vector<std::vector<double>> all;
  for (const Precise& one : windows_of(a, size, normalized)) {
    all.emplace_back();
    for (const Precise& other : others) {
      long double squares = 0;
      for (std::size_t i = 0; i < size; ++i) squares += (one[i] - other[i]) * (one[i] - other[i]);
      all.back().push_back(static_cast<double>(std::sqrt(squares)));
    }
  }
  return all;
}

}  // namespace minima::series::reference
