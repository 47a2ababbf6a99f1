#pragma once

#include <cstdint>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Cuts a search's pairs, in row-major order, into consecutive *parts* with equal shares of the work. The cuts depend on
// the vectors' lengths and the slicing alone, so every machine cuts alike. Stored batch jobs name parts by their
// numbers, so any change to the cuts needs a new format for those jobs.
class Parts {
 public:
  explicit Parts(const Search& search);

  [[nodiscard]] std::vector<Block> blocks_of(std::uint32_t part) const;
  // The part as whole rows: each cut is moved back to the start of its row. The parts together cover all rows of a.
  [[nodiscard]] Range rows_of(std::uint32_t part) const;

 private:
  // Work is counted in integers, so that all machines agree.
  __extension__ using Wide = unsigned __int128;

  struct VectorPair {
    std::uint32_t a;
    std::uint32_t b;
  };

  [[nodiscard]] Wide work_before(std::uint32_t part) const;
  [[nodiscard]] std::uint32_t first_row(std::uint32_t part) const;
  [[nodiscard]] VectorPair start_of(std::uint32_t part) const;
  [[nodiscard]] std::uint32_t first_b(std::uint32_t a) const { return search_->within_one_corpus ? a + 1 : 0; }
  [[nodiscard]] Wide pair_work(std::uint32_t a, std::uint32_t b) const;
  [[nodiscard]] Wide row_work(std::uint32_t a, std::uint32_t samples) const;

  const Search* search_;
  std::vector<Wide> before_row_;  // the prefix sum of the rows' work; empty if there is one part
};

inline std::vector<Block> blocks_of_part(const Search& search) { return Parts(search).blocks_of(search.options.part); }

}  // namespace minima::slices
