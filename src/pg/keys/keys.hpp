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

// The ids of a query's rows. Once they are sorted, a job identifies a row by its index here. So "the smaller id" is the
// smaller index, and the ids never leave the backend. They are not in any memory context, and so can outlast a
// transaction.
class Keys {
 public:
  explicit Keys(const KeyType& type = KeyType()) : type_(type) {}

  // Stores a copy of a key from KeyType::key_of().
  void add(Datum key);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(keys_.size()); }
  [[nodiscard]] std::uint64_t memory_bytes() const { return (keys_.capacity() * sizeof(Datum)) + stored_bytes_; }
  // Checks the index, since it comes from a job's results.
  [[nodiscard]] Value at(std::size_t index) const;

  // Sorts the keys, and returns the new indexes whose key equals the one before it. Among equal keys, the one whose
  // bytes compare lowest comes first. From here on the keys count against minima.memory_limit.
  std::vector<std::uint32_t> sort();
  // Maps each sorted index to the index at which the key was added. Empty if the keys were ascending integers already.
  [[nodiscard]] std::span<const std::uint32_t> order() const { return order_; }
  // Sorts, and returns order(). A repeated key is an error, in which `name` stands for the query.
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
