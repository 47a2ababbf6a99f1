#include "core/corpus.hpp"

#include <fmt/core.h>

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

void CorpusWriter::add(std::int64_t id, Bytes data) {
  if (data.empty()) return;
  if (rows_.size() == kMaxCorpusRows) {
    throw Error(Failure::past_limit, fmt::format("{} is past the limit of {} rows", name_, kMaxCorpusRows),
                "Search it in ranges of ids.");
  }
  interrupts_.append(rows_, {.id = id, .extent = {.start = input_->append(data), .length = data.size()}});
}

std::vector<std::int64_t> CorpusWriter::finish() {
  input_->close_array();
  interrupts_.sort(rows_, &Row::id);

  std::vector<std::int64_t> ids;
  ids.reserve(rows_.size());
  for (const Row& row : rows_) {
    if (!ids.empty() && ids.back() == row.id) {
      throw Error(Failure::bad_data, fmt::format("id {} appears more than once in {}", row.id, name_),
                  "Each vector needs an id of its own.");
    }
    ids.push_back(row.id);
    input_->append(bytes_of(std::span(&row.extent, 1)));
  }
  input_->close_array();
  return ids;
}

}  // namespace minima
