// Some slice pairs of a search, taken at random, which tell how much a filter would let through.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/slices/search.hpp"

namespace minima::slices {

// Each share is a fraction of all sampled slice pairs. Pairs with a silent slice count in that total, but never get
// through.
class Sample {
 public:
  // Samples up to about `pairs` slice pairs. `lengths` are the run lengths to measure: they ascend, and the last is the
  // slice size.
  Sample(const Search& search, std::vector<std::uint32_t> lengths, std::uint32_t pairs);

  [[nodiscard]] const std::vector<std::uint32_t>& lengths() const { return lengths_; }

  // The share of run pairs of lengths()[length] bytes whose sum is at most `most_sum`. `most_sum` must not exceed the
  // search's limit.
  [[nodiscard]] double share_within(std::size_t length, std::uint32_t most_sum) const;

  // In how many of the join's substrings two slices are equal, on average.
  double equal_substrings(std::uint32_t most_sum);

 private:
  static constexpr std::uint32_t kBins = 1024;

  struct Slice {
    std::uint32_t vector;
    const std::uint8_t* bytes;
    bool active;
  };

  [[nodiscard]] std::vector<Slice> draw(const Corpus& corpus, std::uint32_t count, std::uint32_t seed) const;
  template <class Visit>
  void for_each_active_pair(const Visit& visit) const;

  const Search* search_;
  std::vector<std::uint32_t> lengths_;
  std::vector<Slice> a_;
  std::vector<Slice> b_;
  double pairs_;
  std::uint32_t bin_width_;
  std::vector<std::uint32_t> up_to_bin_;  // for each length, a cumulative histogram of the runs' sums
  std::map<std::uint32_t, double> equal_substrings_;
};

}  // namespace minima::slices
