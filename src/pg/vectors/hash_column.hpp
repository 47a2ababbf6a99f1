#pragma once

#include <cstddef>
#include <string>

#include "pg/corpus.hpp"

namespace minima::pg {

// Byte vectors that are compared whole. It holds all that it reads, in any number of queries, to one length.
class HashColumn final : public DataColumn {
 public:
  Bytes bytes(Datum value, const RowId& id) override;

  // 0 before the first.
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

 private:
  std::size_t size_bytes_ = 0;
  std::string first_;
};

}  // namespace minima::pg
