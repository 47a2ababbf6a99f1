// Makes the codes of bounds.hpp, and computes bounds from them on the CPU. Each function runs on one thread, with the
// widest SIMD instructions that the processor has.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/corpus.hpp"
#include "core/index/bounds.hpp"
#include "core/index/messages.hpp"
#include "core/vectors/float_vector.hpp"

namespace minima::index {

// A probe and what it is compared by: the value's codes, four to a word, or for l1 the bits of its components.
struct CodedValue {
  Probe probe;
  std::vector<std::uint32_t> words;
};

// A block that should be in the cache by the time that it is read.
struct Prefetch {
  const std::uint8_t* first = nullptr;
  std::uint32_t step_bytes = 0;  // for each word of a row
};

// One for all rows of a copy. The center is the mean direction of its first rows, since embeddings often lie in a
// narrow cone. A later row from elsewhere is at most 2 from it, and so has at most twice the error that it would have
// without a center.
class Coder {
 public:
  // The rows must have one length, and there must be one at least.
  explicit Coder(const Corpus& rows);

  [[nodiscard]] std::uint32_t dimensions() const { return dimensions_; }
  [[nodiscard]] std::uint32_t pitch() const { return static_cast<std::uint32_t>(center_.size()); }
  [[nodiscard]] std::span<const float> center() const { return center_; }

  // 4 if a sample shows that such codes leave a lookup few of these rows, and otherwise 8.
  [[nodiscard]] std::uint32_t bits_for(const Corpus& rows) const;
  // Fills `blocks`, which holds whole ones, from the rows' block number `first` on.
  void encode(const Corpus& rows, std::size_t first, std::uint32_t bits, WritableBytes blocks) const;
  [[nodiscard]] CodedValue code(const Question& question, vectors::FloatVector value) const;

  // Ranks a block's first `rows`, and gives the others kNoRank.
  BlockBound rank(const CodedValue& value, std::uint32_t bits, const std::uint8_t* block, std::uint32_t rows,
                  Ranks& ranks, Prefetch prefetch = {}) const;

 private:
  std::uint32_t dimensions_;
  std::vector<float> center_;
};

}  // namespace minima::index
