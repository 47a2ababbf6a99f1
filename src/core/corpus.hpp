// A corpus is a list of byte vectors in the order of their ids. Jobs identify a vector by its index in that list, so
// "the smaller id" is the smaller index, and the ids themselves never leave the backend.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"
#include "core/input.hpp"
#include "core/interrupts.hpp"

namespace minima {

inline constexpr std::uint32_t kMaxCorpusRows = 100'000'000;

// Where a vector lies in its corpus's bytes.
struct Extent {
  std::uint64_t start;
  std::uint64_t length;
};

// A view of a corpus, which owns no memory. Its constexpr members also run on the GPU, over device memory.
struct Corpus {
  Bytes bytes;
  std::span<const Extent> extents;

  [[nodiscard]] constexpr std::uint32_t size() const { return static_cast<std::uint32_t>(extents.size()); }
  [[nodiscard]] constexpr std::uint32_t length(std::uint32_t index) const {
    return static_cast<std::uint32_t>(extents[index].length);
  }
  [[nodiscard]] constexpr const std::uint8_t* data(std::uint32_t index) const {
    return bytes.data() + extents[index].start;
  }
  [[nodiscard]] constexpr Bytes vector(std::uint32_t index) const { return {data(index), length(index)}; }

  // Takes the two arrays that a CorpusWriter wrote.
  static Corpus read(Input& input);
};

// Writes vectors, given in any order, to a job's input.
class CorpusWriter {
 public:
  // `name` stands for the corpus in messages.
  CorpusWriter(InputBuffer& input, std::string_view name, Interrupts interrupts = Interrupts())
      : input_(&input), name_(name), interrupts_(interrupts) {}

  // `data` must not be empty.
  void add(Bytes data);

  // The memory in use: the whole input so far, the extents, and the copy of them that finish() will append.
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return input_->size_bytes() + ((extents_.capacity() + extents_.size()) * sizeof(Extent));
  }

  // Ends the corpus. Its vector i is the one that was added as number order[i]. If `order` is empty, the vectors keep
  // the order in which they were added.
  void finish(std::span<const std::uint32_t> order);

 private:
  InputBuffer* input_;
  std::string_view name_;
  Interrupts interrupts_;
  std::vector<Extent> extents_;
};

}  // namespace minima
