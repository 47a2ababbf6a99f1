#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/bytes.hpp"

namespace minima::pg {

// Tells whether two readings gave the same rows, in whatever order. It guards against accident, not against forgery,
// and so can be ten times as fast as SHA-256. Stored batch jobs hold its text.
class RowDigest {
 public:
  // A row is a key and some bytes.
  void add(std::uint64_t key, Bytes bytes);
  // A key that stands for both, for rows of more columns.
  static std::uint64_t key_of(std::uint64_t key, Bytes bytes);

  [[nodiscard]] std::string text() const;

 private:
  std::array<std::uint64_t, 2> sums_{};
};

}  // namespace minima::pg
