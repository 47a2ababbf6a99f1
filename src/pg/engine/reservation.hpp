#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/job.hpp"
#include "pg/engine/link.hpp"

namespace minima::pg {

// Counts memory that this backend holds against minima.memory_limit, which the engine enforces. It covers what an open
// call keeps, and a query's rows as they are read, so that too large a query is refused early. Each connection has a
// free allowance of a few megabytes, so that a small call needs no engine.
class Reservation final : public Immovable {
 public:
  Reservation() = default;
  ~Reservation() override;

  // Whether a new reservation of this size would fit the free allowance, and so not need the engine.
  static bool is_free(std::uint64_t bytes);

  // How much of the limit is free, or could be made so by evicting.
  static std::uint64_t ask_room();

  // Grows the reservation to a total of at least `bytes`. Throws if the limit does not allow that.
  void cover(std::uint64_t bytes) {
    if (bytes > covered_bytes_) grow(bytes, true);
  }

  // The same, but returns false where the engine would have to evict cached graphs or copies of indexes.
  bool cover_without_evicting(std::uint64_t bytes) {
    if (bytes > std::max(covered_bytes_, put_off_bytes_)) grow(bytes, false);
    return bytes <= covered_bytes_;
  }

 private:
  void grow(std::uint64_t bytes, bool may_evict);

  std::uint64_t covered_bytes_ = 0;
  std::uint64_t put_off_bytes_ = 0;
  std::shared_ptr<Link> link_;  // null while the free allowance covers the reservation
  std::uint64_t job_ = 0;
};

}  // namespace minima::pg
