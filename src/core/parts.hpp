#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/range.hpp"

namespace minima {

// Cuts a search's rows into consecutive *parts* with equal shares of the work. An operation only says what work a row
// is. Stored batch jobs name parts by their numbers, so any change to the cuts needs a new format for those jobs.
class Parts {
 public:
  // Counted in integers, so that all machines cut alike.
  using Work = __uint128_t;

  template <class WorkOfRow>
  Parts(std::uint32_t rows, std::uint32_t count, const WorkOfRow& work_of_row) : rows_(rows), count_(count) {
    if (count == 1) return;
    before_row_.resize(rows + std::size_t{1});
    for (std::uint32_t row = 0; row < rows; ++row) before_row_[row + 1] = before_row_[row] + work_of_row(row);
  }

  [[nodiscard]] std::uint32_t count() const { return count_; }
  // Each cut is moved back to the start of its row. The parts together cover all rows.
  [[nodiscard]] Range rows_of(std::uint32_t part) const {
    return {.begin = first_row(part), .end = first_row(part + 1)};
  }

  // The row in which the part's share starts.
  [[nodiscard]] std::uint32_t first_row(std::uint32_t part) const {
    if (part == 0) return 0;
    if (part == count_) return rows_;
    return static_cast<std::uint32_t>(std::ranges::upper_bound(before_row_, before_part(part)) - before_row_.begin() -
                                      1);
  }

  // For cuts inside a row, and only if there are several parts.
  [[nodiscard]] Work before_part(std::uint32_t part) const { return before_row_.back() * part / count_; }
  [[nodiscard]] Work before_row(std::uint32_t row) const { return before_row_[row]; }

 private:
  std::uint32_t rows_;
  std::uint32_t count_;
  std::vector<Work> before_row_;  // empty if there is one part
};

}  // namespace minima
