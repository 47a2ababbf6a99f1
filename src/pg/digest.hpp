#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/bytes.hpp"

namespace minima::pg {

// A digest of a set of rows, whatever their order, which tells whether two reads gave the same rows. It guards against
// accidents, not against forgery, and so can be ten times as fast as SHA-256. The records of batch jobs store its
// text().
class RowDigest {
 public:
  // A row is a key and some bytes.
  void add(std::uint64_t key, Bytes bytes);
  // Hashes a key and some bytes into a new key.
  static std::uint64_t key_of(std::uint64_t key, Bytes bytes);

  [[nodiscard]] std::string text() const;

 private:
  std::array<std::uint64_t, 2> sums_{};
};

}  // namespace minima::pg
