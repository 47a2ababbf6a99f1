#pragma once

#include <cstdint>
#include <memory>

#include "core/job.hpp"
#include "pg/engine/link.hpp"

namespace minima::pg {

// Counts memory that this backend holds against minima.memory_limit: a query's rows as they are read, so that too many
// are refused early, and what an open call keeps. Each connection's first megabytes are free, and so a small call needs
// no engine.
class Reservation final : public Immovable {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation(Reservation&&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation() override;

  // Whether a new one could cover this much without the engine.
  static bool is_free(std::uint64_t bytes);

  // `bytes` is the total so far.
  void cover(std::uint64_t bytes) {
    if (bytes > covered_bytes_) grow(bytes);
  }

 private:
  void grow(std::uint64_t bytes);

  std::uint64_t covered_bytes_ = 0;
  std::shared_ptr<Link> link_;  // null while it is free
  std::uint64_t job_ = 0;
};

}  // namespace minima::pg
