#pragma once

#include <cstddef>
#include <string>

#include "pg/corpus.hpp"

namespace minima::pg {

// Reads byte vectors that are compared whole, such as hashes. All that it reads must have the same length, even across
// queries.
class HashColumn final : public DataColumn {
 public:
  Bytes bytes(Datum value, const RowId& id) override;

  // The length of the vectors, or 0 before the first is read.
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

 private:
  std::size_t size_bytes_ = 0;
  std::string first_;
};

}  // namespace minima::pg
