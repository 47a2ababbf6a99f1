#include "core/corpus.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/budget.hpp"
#include "core/error.hpp"

namespace minima {

std::uint64_t Corpus::size_bytes() const {
  std::uint64_t size = bytes.size();
  for (const Bytes segment : later_segments) size += segment.size();
  return size;
}

Corpus Corpus::read(Input& input) {
  const Corpus corpus{.bytes = input.next_array<std::uint8_t>(),
                      .extents = input.next_array<Extent>(),
                      .element = input.next_value<Element>()};
  for (const auto [start, length, segment] : corpus.extents) {
    if (length == 0 || segment != 0 || start > corpus.bytes.size() || length > corpus.bytes.size() - start) {
      throw Input::malformed();
    }
  }
  return corpus;
}

void LiveRows::reserve(std::size_t rows) {
  if (rows > kMaxCorpusRows) throw host_budget().refusal(rows * sizeof(Extent));
  extents_.reserve(rows);
  rows_.reserve(rows);
}

Corpus LiveRows::corpus() const {
  if (segments_.empty()) return {};
  return {.bytes = segments_.front(),
          .extents = extents_,
          .element = element_,
          .later_segments = std::span(segments_).subspan(1)};
}

void CorpusWriter::add(Bytes data) { add_written(Extent::of(input_->append(data), data)); }

void CorpusWriter::add_written(Extent extent) {
  if (extents_.size() == kMaxCorpusRows) {
    throw Error(Failure::past_limit, fmt::format("{} is past the limit of {} rows", name_, kMaxCorpusRows),
                "Search it in ranges of ids.");
  }
  interrupts_.append(extents_, extent);
}

void CorpusWriter::finish(std::span<const std::uint32_t> order, Element element) {
  input_->close_array();
  std::vector<Extent> piece;
  interrupts_.for_each_piece(order, [&](std::span<const std::uint32_t> numbers) {
    piece.resize(numbers.size());
    std::ranges::transform(numbers, piece.begin(), [this](std::uint32_t number) { return extents_[number]; });
    input_->append(bytes_of<Extent>(piece));
  });
  if (order.empty()) input_->append(bytes_of<Extent>(extents_));
  input_->close_array();
  input_->add_value(element);
}

}  // namespace minima
