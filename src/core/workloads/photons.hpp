// The job behind photon_transport. It traces photons in batches of growing size, so that a LIMIT is met soon.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/workloads/photon_flight.hpp"

namespace minima::photons {

inline constexpr std::uint64_t kMostPhotons = 1'000'000'000'000;

// Traces batches of photons on one device. It owns the device's Lanes, and the buffer for a batch's records.
class Tracer : public Immovable {
 public:
  // The number of photons in the first batch, and in the largest.
  [[nodiscard]] virtual std::uint32_t least_batch() const = 0;
  [[nodiscard]] virtual std::uint32_t most_batch() const = 0;

  virtual void begin(std::uint64_t first, std::uint32_t count) = 0;
  // Gives each lane that many events. False once the batch is complete.
  virtual bool advance(std::uint32_t events) = 0;
  virtual void read(std::size_t first, std::span<float> floats) = 0;
};

std::unique_ptr<Job> start_job(const Scene& scene, std::unique_ptr<Tracer> tracer);

// The starting point of a photon, numbered from 0. Records leave it out to stay small.
Vector start_of(const Scene& scene, std::uint64_t photon);

extern const Operation kOperation;

}  // namespace minima::photons
