#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "pg/engine/reservation.hpp"
#include "pg/keys/key_type.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

// The ids of a query's rows. Once they are sorted a job knows a row by its place here, so "the smaller id" is the
// smaller index, and the ids never leave the backend. They need no memory context, and so can outlast a transaction.
class Keys {
 public:
  explicit Keys(const KeyType& type = KeyType()) : type_(type) {}

  // It copies what KeyType::key_of gave.
  void add(Datum key);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(keys_.size()); }
  [[nodiscard]] std::uint64_t memory_bytes() const { return (keys_.capacity() * sizeof(Datum)) + stored_bytes_; }
  // The index comes from a job, and so is checked.
  [[nodiscard]] Value at(std::size_t index) const;

  // Returns the new indexes whose key equals the one before. Of equal keys, that with the least bytes comes first. From
  // here on the keys count against the memory limit.
  std::vector<std::uint32_t> sort();
  // For each new index, the old; empty if none has changed.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }
  // Sorts, and returns the order. A repeated key is an error. `name` is the query's.
  std::span<const std::uint32_t> sort_distinct(std::string_view name);

 private:
  KeyType type_;
  std::vector<Datum> keys_;  // as they were added
  std::vector<std::uint32_t> order_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> store_;  // what the keys point to
  std::uint64_t stored_bytes_ = 0;
  bool are_rising_integers_ = true;
  std::unique_ptr<Reservation> reservation_;
};

}  // namespace minima::pg
