#include "pg/joins/rows.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/corpus.hpp"
#include "pg/memory.hpp"

namespace minima::pg {

SideRows::SideRows(Source& source) : source_(&source), columns_(source.columns()) {
  from_postgres([&] { MemoryContextReset(source.rows_context()); });
  for (std::size_t i = 0; i < columns_; ++i) {
    const auto& type = *TupleDescAttr(source.description(), static_cast<int>(i));
    if (!type.attbyval) by_reference_.emplace_back(i, type.attlen);
  }
}

void SideRows::add(bool shares_value) {
  const InContext for_the_rows(source_->rows_context());
  if (size_ % kPageRows == 0) {
    pages_.push_back(
        from_postgres([this] { return static_cast<Datum*>(palloc(kPageRows * columns_ * (sizeof(Datum) + 1))); }));
  }
  Datum* const values = values_of(size_);
  bool* const nulls = nulls_of(size_++);
  copy_columns(columns_, source_->values(), source_->nulls(), values, nulls);
  for (const auto& [i, length] : by_reference_) {
    if (nulls[i] || (shares_value && i == source_->plain_column())) continue;
    values[i] = from_postgres([value = values[i], own = length] { return datumCopy(value, false, own); });
  }
}

void SideRows::show(std::uint32_t row) const {
  copy_columns(columns_, values_of(row), nulls_of(row), source_->values(), source_->nulls());
}

// A varlena with a header of 4 bytes is neither compressed nor out of line, and one of floats has them aligned. A value
// that was made from it lies elsewhere.
bool SideValues::add(Searched value, std::uint32_t hash, const varlena* whole) {
  static constexpr std::array<std::uint8_t, sizeof(double)> kPadding{};
  Bytes kept = value.bytes;
  if (whole != nullptr && VARATT_IS_4B_U(whole) && !kept.empty()) {
    const Bytes all(reinterpret_cast<const std::uint8_t*>(whole), VARSIZE_4B(whole));
    if (all.size() >= kept.size() && all.last(kept.size()).data() == kept.data()) kept = all;
  }
  if (!kept.empty() && bytes_ % kPadding.size() != 0 && kept.size() % sizeof(float) == 0)
    input_.append(Bytes(kPadding).subspan(bytes_ % kPadding.size()));
  const std::size_t header_bytes = kept.size() - value.bytes.size();
  interrupts_.append(places_, {.start = input_.append(kept) + header_bytes,
                               .length = static_cast<std::uint32_t>(value.bytes.size()),
                               .shape = value.shape,
                               .hash = hash,
                               .header_bytes = static_cast<std::uint16_t>(header_bytes),
                               .is_in_pairs = true});
  bytes_ = input_.size_bytes();
  return header_bytes > 0;
}

void SideValues::finish(SideRows& rows) {
  written_ = input_.written();
  sorted_.reserve(size());
  for (std::uint32_t row = 0; row < size(); ++row) {
    interrupts_.tick();
    const Place& place = places_[row];
    if (place.is_in_pairs) sorted_.push_back(row);
    if (place.header_bytes > 0)
      rows.plain_value(row) = PointerGetDatum(&written_.bytes[place.start - place.header_bytes]);
  }
  interrupts_.sort(sorted_, [this](std::uint32_t row) { return std::tuple(hash_of(row), shape_of(row), row); });
}

void SideValues::write(Rows rows, Element element, InputBuffer& input) {
  const bool takes_all = !is_input_taken_ && input.size_bytes() == 0 && rows.size() > size() / 2;
  if (takes_all) input = std::move(input_);
  is_input_taken_ |= takes_all;
  CorpusWriter corpus(input, "a join", interrupts_);
  corpus.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    interrupts_.tick();
    const Place& place = places_[row];
    if (takes_all) corpus.add_written({.start = place.start, .length = place.length});
    if (!takes_all) corpus.add(written_.bytes.subspan(place.start, place.length));
  }
  corpus.finish({}, element);
}

}  // namespace minima::pg
