#pragma once

#include <cstddef>
#include <string>

#include "pg/corpus.hpp"

namespace minima::pg {

// Reads byte vectors that are compared whole, such as hashes. All that it reads must have the same length, even across
// queries. Beside integers, a bigint is a hash of 32 bits too.
class HashColumn final : public DataColumn {
 public:
  // `has_integers` tells that a query still to come has a column of type integer.
  explicit HashColumn(bool has_integers) : DataColumn(Reading::hash), has_integers_(has_integers) {}

  // The length of the vectors, or 0 before the first is read.
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

 protected:
  void admit(Oid type) override;
  Bytes convert(Datum value, const RowId& id) override;
  Bytes kept(Bytes hash, const RowId& id) override;

 private:
  bool has_integers_;
  std::size_t size_bytes_ = 0;
  std::string first_;
};

}  // namespace minima::pg
