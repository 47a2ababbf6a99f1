// Some slice pairs of a search, taken at random, which tell how much a filter would let through.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "core/slices/runs.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Each share is a fraction of all sampled slice pairs. Pairs with a silent slice count in that total, but never get
// through.
class Sample {
 public:
  // Gives the reach of the heap of each of these vectors of a.
  using Reaches = std::function<std::vector<double>(std::span<const std::uint32_t> vectors)>;

  // Samples up to about `pairs` slice pairs, as far as `most_sum`. `kinds` are the runs to measure: first any coded
  // ones, and then plain ones, whose lengths ascend to the slice size. With `reaches` a pair has its own limit, and the
  // shares are those within that.
  Sample(const Search& search, std::vector<Runs> kinds, std::uint32_t pairs, std::uint32_t most_sum,
         const Reaches& reaches);

  [[nodiscard]] const std::vector<Runs>& kinds() const { return kinds_; }

  // The share of the pairs of runs of that kind that a limit lets through.
  [[nodiscard]] double share_within(std::size_t kind, std::uint32_t most_sum) const;
  [[nodiscard]] double share_of_slices(std::uint32_t most_sum) const {
    return share_within(kinds_.size() - 1, most_sum);
  }
  // The share of the vectors of a whose heaps are full.
  [[nodiscard]] double share_with_reach() const { return share_with_reach_; }

  // In how many of the join's substrings two slices are equal, on average.
  double equal_substrings(std::uint32_t most_sum);

 private:
  static constexpr std::uint32_t kBins = 1024;

  struct Slice {
    std::uint32_t vector;
    const std::uint8_t* bytes;
    bool active;
    std::uint32_t limit = 0;
    // For each coded kind: its means, or its levels, whose L1 is the distance of their unary codes.
    std::vector<std::vector<std::uint8_t>> codes{};
    std::vector<std::uint32_t> errors{};  // of the levels
  };

  [[nodiscard]] std::vector<Slice> draw(const Corpus& corpus, std::uint32_t count, std::uint32_t seed) const;
  void take_limits(std::vector<Slice>& slices, std::uint32_t most_sum, const Reaches& reaches);
  void code(std::vector<Slice>& slices, Axis axis) const;
  template <class Visit>
  void for_each_active_pair(const Visit& visit) const;

  const Search* search_;
  std::vector<Runs> kinds_;
  std::vector<Slice> a_;
  std::vector<Slice> b_;
  double pairs_;
  double share_with_reach_ = 0;
  std::uint32_t bin_width_;
  std::vector<std::uint32_t> up_to_bin_;  // for each kind, a cumulative histogram of the runs' sums
  std::map<std::uint32_t, double> equal_substrings_;
};

}  // namespace minima::slices
