// Some slice pairs of a search, taken at random, which tell how much a filter would let through.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/slices/search.hpp"

namespace minima::slices {

// Shares are of all slice pairs. Those with a silent slice are among them, and never get through.
class Sample {
 public:
  // The lengths of the runs are ascending, and end with the size. It takes up to about `pairs` slice pairs.
  Sample(const Search& search, std::vector<std::uint32_t> lengths, std::uint32_t pairs);

  [[nodiscard]] const std::vector<std::uint32_t>& lengths() const { return lengths_; }

  // The share of runs of lengths()[length] with a sum of at most `most_sum`, which is within the search's limit.
  [[nodiscard]] double share_within(std::size_t length, std::uint32_t most_sum) const;

  // In how many of the join's pieces two slices are equal, on average.
  double equal_pieces(std::uint32_t most_sum);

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
  std::vector<std::uint32_t> up_to_bin_;  // for each length and bin, the runs with a sum in it or below
  std::map<std::uint32_t, double> equal_pieces_;
};

}  // namespace minima::slices
