// What each goal takes from a block's cells, all on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/scanner.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// The pairs within max_distance. They are kept as cell numbers, so there is room for all that a block can have.
class Selection {
 public:
  Selection(std::size_t most_cells, std::size_t most_groups);

  std::size_t select(const Cells& cells, std::span<const std::uint32_t> groups);
  void read(const Cells& cells, std::size_t first, std::span<Match> out);

 private:
  gpu::Buffer<std::uint32_t> groups_;
  gpu::Buffer<std::uint32_t> selected_;
  gpu::Buffer<std::uint32_t> count_;
  gpu::Buffer<std::uint8_t> scratch_;
  gpu::Buffer<Match> matches_;
};

// The neighbour heaps, one for each vector of a. The member functions implement Scanner's keep_neighbors(), offer(),
// reaches(), reach() and read_neighbors().
class Heaps {
 public:
  explicit Heaps(const Search& search);

  void offer(const Cells& cells);
  void offer(std::span<const Match> matches);
  void offer_on_device(std::span<const Match> matches);
  std::vector<double> reaches(std::span<const std::uint32_t> vectors);
  [[nodiscard]] const Match* entries() const { return entries_.data(); }
  Reach reach(Range rows, Range columns);
  void read(std::size_t first, std::span<Match> out) const { entries_.download(first, out); }

 private:
  Options options_;
  bool within_one_corpus_;
  gpu::Buffer<Match> entries_;
  gpu::Buffer<std::uint32_t> locks_;  // one for each heap
  gpu::Buffer<Match> offers_;
  gpu::Buffer<unsigned long long> reach_;
};

void store_in_strip(const Cells& cells, const Strip& strip);

}  // namespace minima::slices
