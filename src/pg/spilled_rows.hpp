#pragma once

#include <cstdint>
#include <functional>

#include "core/bytes.hpp"
#include "pg/keys/key_type.hpp"

namespace minima::pg {

// Rows of a corpus in a temporary file. They wait there if memory for them can be had only by evicting the engine's
// residents, so that a query which turns out too large is refused with nothing evicted.
class SpilledRows {
 public:
  explicit SpilledRows(const KeyType& key_type) : key_type_(&key_type) {}

  void add(Datum key, Bytes data);
  // The memory that the rows' keys and data will take.
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }
  // Hands all rows over, and removes the file. An aborted transaction removes it too.
  void drain(const std::function<void(Datum key, Bytes data)>& take);

 private:
  const KeyType* key_type_;
  MemoryContext context_ = CurrentMemoryContext;
  BufFile* file_ = nullptr;
  std::uint64_t rows_ = 0;
  std::uint64_t size_bytes_ = 0;
};

}  // namespace minima::pg
