// Some rows of one side of a join, and their values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/input.hpp"
#include "core/interrupts.hpp"
#include "pg/joins/radius.hpp"
#include "pg/joins/source.hpp"

namespace minima::pg {

// The columns of consecutive rows of a source. There is one such object for a source at a time.
class SideRows final : public Immovable {
 public:
  explicit SideRows(Source& source);

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return MemoryContextMemAllocated(source_->rows_context(), false); }

  // Adds the row that is in the pair. The plain column is not copied if `shares_value` says that it will be kept
  // elsewhere; plain_value() must then be set before the row is shown.
  void add(bool shares_value);
  [[nodiscard]] Datum& plain_value(std::uint32_t row) const {
    return values_of(row)[*source_->plain_column()];  // NOLINT(bugprone-unchecked-optional-access)
  }

  // In place of reading a source that has the same rows. They must outlive these.
  void share(const SideRows& other) {
    pages_ = other.pages_;
    size_ = other.size_;
    are_shared_ = true;
  }
  [[nodiscard]] bool are_shared() const { return are_shared_; }

  // Puts the row into the pair.
  void show(std::uint32_t row) const;

 private:
  static constexpr std::uint32_t kPageRows = 64;

  // A page has its rows' values, and then their null flags.
  [[nodiscard]] Datum* values_of(std::uint32_t row) const {
    return pages_[row / kPageRows] + (row % kPageRows * columns_);
  }
  [[nodiscard]] bool* nulls_of(std::uint32_t row) const {
    return reinterpret_cast<bool*>(pages_[row / kPageRows] + (kPageRows * columns_)) + (row % kPageRows * columns_);
  }

  Source* source_;
  std::size_t columns_;
  std::vector<std::pair<std::size_t, int>> by_reference_;  // those columns, and their types' lengths
  std::vector<Datum*> pages_;
  std::uint32_t size_ = 0;
  bool are_shared_ = false;
};

// The values of such rows. They are written as the start of a job's input, so that the first search of most of them
// need not copy them. A large value that PostgreSQL has stored in line is kept whole, and so serves as its row's
// column.
class SideValues final : public Immovable {
 public:
  using Rows = std::span<const std::uint32_t>;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(places_.size()); }
  // With the lists of rows that its searches need.
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_ + (3 * places_.size() * sizeof(Place)); }

  // Untouched room costs nothing, while growing copies.
  void expect(double rows) { places_.reserve(static_cast<std::size_t>(std::min(1.1 * rows, 0x1p22))); }
  // For a row that is in no pair.
  void add_none() { interrupts_.append(places_, {}); }
  // `hash` is that of the row's keys, and `whole` the column that the value is part of, or null. Returns whether it
  // keeps that.
  bool add(Searched value, std::uint32_t hash, const varlena* whole);
  // The other functions need this first. It gives the rows the columns that are kept here.
  void finish(SideRows& rows);

  // Those that may be in a pair, by hash and then by shape.
  [[nodiscard]] Rows sorted_rows() const { return sorted_; }
  [[nodiscard]] std::uint32_t hash_of(std::uint32_t row) const { return places_[row].hash; }
  [[nodiscard]] std::uint32_t shape_of(std::uint32_t row) const { return places_[row].shape; }
  [[nodiscard]] bool is_searched(std::uint32_t row) const { return places_[row].length > 0; }

  // Adds a corpus of these rows, which are searched.
  void write(Rows rows, Element element, InputBuffer& input);

 private:
  struct Place {
    std::uint64_t start = 0;
    std::uint32_t length = 0;
    std::uint32_t shape = 0;
    std::uint32_t hash = 0;
    std::uint16_t header_bytes = 0;  // before it, of a column that is kept whole
    bool is_in_pairs = false;
  };

  Interrupts interrupts_{check_for_interrupts};
  std::vector<Place> places_;
  std::vector<std::uint32_t> sorted_;
  InputBuffer input_{check_for_interrupts};
  bool is_input_taken_ = false;  // by a search
  std::uint64_t bytes_ = 0;
  InputBuffer::Written written_;
};

// The rows of one side that are in memory together.
struct SideBlock {
  SideBlock(Side which, Source& own) : side(which), source(&own), rows(own) { values->expect(own.expected_rows()); }

  Side side;
  Source* source;
  SideRows rows;
  // Two blocks share these if they are *twins*, as in a self-join: if their rows have the same values and keys.
  std::shared_ptr<SideValues> values = std::make_shared<SideValues>();

  [[nodiscard]] std::uint64_t size_bytes() const { return rows.size_bytes() + values->size_bytes(); }
};

}  // namespace minima::pg
