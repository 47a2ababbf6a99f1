// Makes the codes of bounds.hpp, and computes bounds from them on the CPU. Each function runs on one thread, with the
// widest SIMD instructions that the processor has.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/corpus.hpp"
#include "core/index/axes.hpp"
#include "core/index/bounds.hpp"
#include "core/index/messages.hpp"
#include "core/vectors/float_vector.hpp"

namespace minima::index {

inline constexpr std::size_t kLineBytes = 64;

// Codes that should be in the cache by the time that they are read.
struct Prefetch {
  const std::uint8_t* first = nullptr;
  std::uint32_t step_bytes = 0;  // for each kLineBytes that are read meanwhile
};

// Up to this many blocks are ranked at once. The ranking of one alone would wait for its own long chain of operations.
inline constexpr std::uint32_t kBlocksAtOnce = 4;

struct RankedBlocks {  // NOLINT(cppcoreguidelines-pro-type-member-init): an output
  std::array<Ranks, kBlocksAtOnce> ranks;
  std::array<BlockBound, kBlocksAtOnce> lowest;
};

// A probe and what it is compared by: the value's codes, four to a word, or for l1 the bits of its components.
struct CodedValue {
  // One, two or four values of one coder and metric, which share the loading and unpacking of the codes.
  static constexpr std::uint32_t kMostAtOnce = 4;
  using Some = std::span<const CodedValue* const>;
  using Ranker = void (*)(Some, const std::uint8_t*, std::uint32_t, RankedBlocks*, Prefetch);

  Probe probe;
  std::vector<std::uint32_t> words;
  const float* center;            // its coder's
  std::array<Ranker, 6> rankers;  // for 4 bits and for 8, each for those numbers of values

  // Ranks the first `rows` from a block on, and gives the rest of their last block kNoRank. `ranked` has an entry for
  // each value.
  static void rank(Some values, std::uint32_t bits, const std::uint8_t* blocks, std::uint32_t rows,
                   RankedBlocks* ranked, Prefetch prefetch) {
    values[0]->rankers[(bits == 8 ? 3 : 0) + (values.size() / 2)](values, blocks, rows, ranked, prefetch);
  }
  void rank(std::uint32_t bits, const std::uint8_t* blocks, std::uint32_t rows, RankedBlocks& ranked) const {
    rank(std::array{this}, bits, blocks, rows, &ranked, {});
  }
};

// One for all rows of a copy. The center is the mean direction of its first rows, since embeddings often lie in a
// narrow cone. A later row from elsewhere is at most 2 from it, and so has at most twice the error that it would have
// without a center.
class Coder {
 public:
  static constexpr std::uint32_t kRowsForAxes = 4096;

  // The rows must have one length, and there must be one at least.
  explicit Coder(const Corpus& rows);

  [[nodiscard]] std::uint32_t dimensions() const { return dimensions_; }
  // The number of a row's codes.
  [[nodiscard]] std::uint32_t pitch() const {
    return is_short() ? axes_.count : static_cast<std::uint32_t>(center_.size());
  }
  [[nodiscard]] std::span<const float> center() const { return center_; }

  // A *short* coder codes projections on the principal axes of these rows, and does not serve l1. Any row may be coded
  // by it, but one that lies off its axes gets low bounds. `shortened` stays null if the rows are too few or too short.
  Steps shorten(const Corpus& rows, std::shared_ptr<const Coder>& shortened) const;
  [[nodiscard]] bool is_short() const { return axes_.count > 0; }

  // Whether a sample shows that codes of 4 bits would leave a lookup few of these rows.
  [[nodiscard]] bool suits_four_bits(const Corpus& rows) const;
  // Fills `blocks`, which holds whole ones, from the rows' block number `first` on.
  void encode(const Corpus& rows, std::size_t first, std::uint32_t bits, WritableBytes blocks) const;
  [[nodiscard]] CodedValue code(const Question& question, vectors::FloatVector value) const;

 private:
  class Batch;

  std::uint32_t dimensions_;
  std::vector<float> center_;
  Axes axes_;
};

}  // namespace minima::index
