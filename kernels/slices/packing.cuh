// Tile kernels read copies of their rows and columns, which are slices or a filter's runs. They are packed end to end,
// whichever vector they belong to, so no mix of lengths wastes work on padding.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/runs.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"

namespace minima::slices {

// The order in which a kernel's lanes load one side. The kernels' files describe them.
enum class Layout : std::uint8_t { word_rows, word_columns, bit_rows, bit_columns };

// How many consecutive rows, or columns, belong to a lane, and to a warp.
constexpr std::uint32_t lane_share(Layout layout) { return layout == Layout::bit_columns ? 16 : 8; }
constexpr std::uint32_t panel_width(Layout layout) {
  return layout == Layout::word_rows ? 8 : layout == Layout::word_columns ? 256 : 64;
}

// More than any sum. It is added for a row or column that does not count.
inline constexpr std::int32_t kRuledOutOfWords = kMaxTiledBytes * 256;
inline constexpr std::int32_t kRuledOutOfBits = kMaxTiledBytes * 16;

// Says where a row or column belongs.
struct alignas(16) Tag {
  std::uint32_t vector;
  std::uint32_t place;  // for a slice, its number among its vector's slices in the block
  std::uint32_t count;  // of those slices
  bool is_last;         // of its vector in a lane's share; never set for padding
  bool active;
};

// Rows or columns in device memory. Padding fills their last panel.
struct Packed {
  const uint4* words;
  const Tag* tags;
  // What each adds to its sums: for bit products the number of its set bits, and kRuledOut... if it is silent or
  // padding.
  const std::int32_t* terms;
  std::uint32_t panels;
};

// One side of a block, and how to pack it.
struct Source {
  const DeviceCorpus* corpus;
  Range vectors;
  Range window;
  Runs runs;
  Layout layout;
  bool marks_silence;
};

// Room for some rows, or columns.
class PackedRoom {
 public:
  // For up to `wanted` of `most_words` each, as far as the tuning allows.
  PackedRoom(std::uint64_t wanted, std::uint32_t most_words, const Tuning& tuning);

  // Packs the source with `words` for each, as much at a time as fits, and calls visit(Packed) each time.
  template <class Visit>
  void for_each_load(const Source& source, const Options& options, std::uint32_t words, const Visit& visit) const {
    const Numbers all = source.corpus->numbers_of(source.vectors, source.window, source.runs);
    for (std::uint64_t done = 0; done < all.count; done += tags_.size()) {
      const Numbers some{.first = all.first + done, .count = std::min<std::uint64_t>(tags_.size(), all.count - done)};
      visit(pack(source, options, words, some));
    }
  }

 private:
  [[nodiscard]] Packed pack(const Source& source, const Options& options, std::uint32_t words, Numbers numbers) const;

  gpu::Buffer<Tag> tags_;
  gpu::Buffer<std::int32_t> terms_;
  gpu::Buffer<std::uint32_t> words_;
};

}  // namespace minima::slices
