// photon_transport, as a job: batches of photons that grow, so that a LIMIT is met soon.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/workloads/photon_flight.hpp"

namespace minima::photons {

inline constexpr std::uint64_t kMostPhotons = 1'000'000'000'000;

// A device's lanes, and its room for the records of a batch.
class Tracer : public Immovable {
 public:
  // The photons of the first batch, and of the largest.
  [[nodiscard]] virtual std::uint32_t least_batch() const = 0;
  [[nodiscard]] virtual std::uint32_t most_batch() const = 0;

  virtual void begin(std::uint64_t first, std::uint32_t count) = 0;
  // Gives each lane that many events. False once the batch is complete.
  virtual bool advance(std::uint32_t events) = 0;
  virtual void read(std::size_t first, std::span<float> floats) = 0;
};

std::unique_ptr<Job> start_job(const Scene& scene, std::unique_ptr<Tracer> tracer);

// Where a photon, numbered from 0, started. Records leave that out to be small.
Vector start_of(const Scene& scene, std::uint64_t photon);

extern const Operation kOperation;

}  // namespace minima::photons
