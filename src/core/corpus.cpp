#include "core/corpus.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"

namespace minima {

Corpus Corpus::read(Input& input) {
  const Corpus corpus{.bytes = input.next_array<std::uint8_t>(), .extents = input.next_array<Extent>()};
  for (const auto [start, length] : corpus.extents) {
    if (length == 0 || start > corpus.bytes.size() || length > corpus.bytes.size() - start) {
      throw Input::malformed();
    }
  }
  return corpus;
}

void CorpusWriter::add(Bytes data) {
  if (extents_.size() == kMaxCorpusRows) {
    throw Error(Failure::past_limit, fmt::format("{} is past the limit of {} rows", name_, kMaxCorpusRows),
                "Search it in ranges of ids.");
  }
  interrupts_.append(extents_, {.start = input_->append(data), .length = data.size()});
}

void CorpusWriter::finish(std::span<const std::uint32_t> order) {
  input_->close_array();
  std::vector<Extent> piece;
  interrupts_.for_each_piece(order, [&](std::span<const std::uint32_t> numbers) {
    piece.resize(numbers.size());
    std::ranges::transform(numbers, piece.begin(), [this](std::uint32_t number) { return extents_[number]; });
    input_->append(bytes_of<Extent>(piece));
  });
  if (order.empty()) input_->append(bytes_of<Extent>(extents_));
  input_->close_array();
}

}  // namespace minima
