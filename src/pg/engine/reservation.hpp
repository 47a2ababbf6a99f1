#pragma once

#include <cstdint>
#include <memory>

#include "core/job.hpp"
#include "pg/engine/link.hpp"

namespace minima::pg {

// Counts what this backend holds while it reads a query against minima.memory_limit, so that a query that is too large
// is refused as it grows. The first megabytes are free, and so a small call needs no engine.
class Reservation final : public Immovable {
 public:
  Reservation() = default;
  Reservation(const Reservation&) = delete;
  Reservation(Reservation&&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation() override;

  // `bytes` is the total so far.
  void cover(std::uint64_t bytes) {
    if (bytes > covered_bytes_) grow(bytes);
  }

 private:
  static constexpr std::uint64_t kStepBytes = std::uint64_t{8} << 20;

  void grow(std::uint64_t bytes);

  std::uint64_t covered_bytes_ = kStepBytes;
  std::shared_ptr<Link> link_;
  std::uint64_t job_ = 0;
};

}  // namespace minima::pg
