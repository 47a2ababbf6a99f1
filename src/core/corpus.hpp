// A corpus is a list of vectors in the order of their ids. Jobs identify a vector by its index in that list, so
// "the smaller id" is the smaller index, and the ids themselves never leave the backend.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"
#include "core/elements.hpp"
#include "core/input.hpp"
#include "core/interrupts.hpp"
#include "core/stepwise.hpp"

namespace minima {

inline constexpr std::uint32_t kMaxCorpusRows = 100'000'000;

// Where a vector lies.
struct Extent {
  std::uint64_t start = 0;  // in its segment
  std::uint32_t length = 0;
  std::uint32_t segment = 0;

  static Extent of(std::uint64_t start, Bytes vector) { return {start, static_cast<std::uint32_t>(vector.size())}; }
};

// A view of a corpus, which owns no memory. The vectors lie in *segments*, which are separate ranges of memory. Those
// of a query have one, and those of an index several. Its constexpr members also run on the GPU, over device memory.
struct Corpus {
  Bytes bytes;  // the first segment
  std::span<const Extent> extents;
  Element element = Element::uint8;
  std::span<const Bytes> later_segments{};
  // Where `bytes` starts in the first segment, for a device that holds only some of the vectors.
  std::uint64_t first_byte = 0;

  [[nodiscard]] constexpr std::uint32_t size() const { return static_cast<std::uint32_t>(extents.size()); }
  [[nodiscard]] constexpr std::uint32_t length(std::uint32_t index) const { return extents[index].length; }
  [[nodiscard]] constexpr const std::uint8_t* data(std::uint32_t index) const {
    const Extent& extent = extents[index];
    if (later_segments.empty() || extent.segment == 0) return bytes.data() + (extent.start - first_byte);
    return later_segments[extent.segment - 1].data() + extent.start;
  }
  [[nodiscard]] constexpr Bytes vector(std::uint32_t index) const { return {data(index), length(index)}; }

  // Of all segments, with any vectors in them that the corpus leaves out.
  [[nodiscard]] std::uint64_t size_bytes() const;

  // Takes the arrays that a CorpusWriter wrote.
  static Corpus read(Input& input);
};

// A single vector as a corpus.
class OneVector {
 public:
  explicit OneVector(Bytes vector) : vector_(vector), extent_(Extent::of(0, vector)) {}

  [[nodiscard]] Corpus corpus() const { return {.bytes = vector_, .extents = {&extent_, 1}}; }

 private:
  Bytes vector_;
  Extent extent_;
};

// The live rows of some segments as one corpus. No vector is copied, and a search never meets the other rows.
class LiveRows {
 public:
  void reserve(std::size_t rows);

  // Adds the rows that pass the test, which is called for each in order. `segment` must have no later segments.
  template <class IsLive>
  Steps add(Corpus segment, IsLive is_live) {
    const auto number = static_cast<std::uint32_t>(segments_.size());
    segments_.push_back(segment.bytes);
    element_ = segment.element;
    return in_steps(segment.size(), [=, this](std::size_t i) mutable {
      const auto row = static_cast<std::uint32_t>(i);
      if (!is_live(row)) return;
      extents_.push_back({.start = segment.extents[row].start, .length = segment.length(row), .segment = number});
      rows_.push_back(row);
    });
  }

  [[nodiscard]] Corpus corpus() const;

  // Where one of the corpus's vectors came from: the number of the segment, and that of the row in it.
  [[nodiscard]] std::uint32_t segment_of(std::uint32_t index) const { return extents_[index].segment; }
  [[nodiscard]] std::uint32_t row_of(std::uint32_t index) const { return rows_[index]; }

 private:
  Element element_ = Element::uint8;
  std::vector<Bytes> segments_;
  std::vector<Extent> extents_;
  std::vector<std::uint32_t> rows_;
};

// Writes vectors, given in any order, to a job's input.
class CorpusWriter {
 public:
  // `name` stands for the corpus in messages.
  CorpusWriter(InputBuffer& input, std::string_view name, Interrupts interrupts = Interrupts())
      : input_(&input), name_(name), interrupts_(interrupts) {}

  // `data` must not be empty.
  void add(Bytes data);
  // For a vector that is in the input's open array already.
  void add_written(Extent extent);
  void reserve(std::size_t rows) { extents_.reserve(rows); }

  // The memory in use: the whole input so far, the extents, and the copy of them that finish() will append.
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return input_->size_bytes() + ((extents_.capacity() + extents_.size()) * sizeof(Extent));
  }

  // Ends the corpus. Its vector i is the one that was added as number order[i]. If `order` is empty, the vectors keep
  // the order in which they were added.
  void finish(std::span<const std::uint32_t> order, Element element = Element::uint8);

 private:
  InputBuffer* input_;
  std::string_view name_;
  Interrupts interrupts_;
  std::vector<Extent> extents_;
};

}  // namespace minima
