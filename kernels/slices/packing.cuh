// Tile kernels read copies of their rows and columns, which are slices or a filter's runs. They are packed end to end,
// whichever vector they belong to, so no mix of lengths wastes work on padding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/filter.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"

namespace minima::slices {

// The memory layout of one packed side, which follows the order of the kernel's loads. Each kind of
// tile kernel describes its layouts.
enum class Layout : std::uint8_t { word_rows, word_columns, bit_rows, bit_columns, shared_columns };

// How many consecutive rows, or columns, belong to one lane; and how many to one warp, which is a *panel*.
constexpr std::uint32_t lane_share(Layout layout) { return layout == Layout::bit_columns ? 16 : 8; }
constexpr std::uint32_t panel_width(Layout layout) {
  return layout == Layout::word_rows ? 8 : layout == Layout::bit_rows || layout == Layout::bit_columns ? 64 : 256;
}

// Penalties that exceed any real sum, for word tiles and for bit tiles. One is added to the sums of a row or column
// that does not count.
inline constexpr std::int32_t kRuledOutOfWords = kMaxTiledBytes * 256;
inline constexpr std::int32_t kRuledOutOfBits = kMaxTiledBytes * 16;
// No sum of a warpgroup's tile exceeds this, so greater limits are cut to it.
inline constexpr std::uint32_t kMostLimitOfBits = 8192;

// Says which vector, and which place in it, a packed row or column comes from.
struct alignas(16) Tag {
  std::uint32_t vector;
  std::uint32_t place;  // for a slice, its number among its vector's slices in the block
  std::uint32_t count;  // of those slices
  bool is_last;         // whether it is its vector's last within a lane's share; never set for padding
  bool active;
  std::uint16_t limit;  // of a filter, for warpgroups
};

// Rows or columns in device memory. Padding fills their last panel.
struct Packed {
  const uint4* words;
  const Tag* tags;
  // What each row or column adds to its sums. For bit products that is the number of its set bits, less the error of a
  // unary code. For a filter in word tiles it is -(its limit + 1). If it is silent or padding, the term also includes
  // the kRuledOut penalty.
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
  std::optional<Limits> limits;  // of a filter
};

// Device memory for the packed rows, or columns.
class PackedRoom {
 public:
  // Allocates for `wanted` rows or columns of `most_words` words each, or for fewer if the tuning's limit is lower.
  // Unary codes have more words, and so fewer of them fit.
  PackedRoom(std::uint64_t wanted, std::uint32_t most_words, const Tuning& tuning);

  // Packs the source with `words` words for each row or column, as much at a time as fits, and calls visit(Packed) each
  // time.
  template <class Visit>
  void for_each_load(const Source& source, const Options& options, std::uint32_t words, const Visit& visit) const {
    const Numbers all = source.corpus->numbers_of(source.vectors, source.window, source.runs);
    const std::uint64_t at_once = load_size(all.count, words);
    for (std::uint64_t done = 0; done < all.count; done += at_once) {
      const Numbers some{.first = all.first + done, .count = std::min(at_once, all.count - done)};
      visit(pack(source, options, words, some));
    }
  }

 private:
  [[nodiscard]] std::uint64_t load_size(std::uint64_t count, std::uint32_t words) const;
  [[nodiscard]] Packed pack(const Source& source, const Options& options, std::uint32_t words, Numbers numbers) const;

  gpu::Buffer<Tag> tags_;
  gpu::Buffer<std::int32_t> terms_;
  gpu::Buffer<std::uint32_t> words_;
};

}  // namespace minima::slices
