// A matrix of costs on a contracted graph. Every start and every end climbs once, and the matrix is the min-plus
// product of their labels. Each cost has the same bits as if its pair had been routed alone.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/paths/hierarchy/climbs.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

// Computes the min-plus product on one device, for a *strip* of consecutive starts at a time.
class Multiplier : public Immovable {
 public:
  // The most costs in a strip of more than one start.
  [[nodiscard]] virtual std::uint64_t strip_costs() const = 0;
  // Sets the ends for all strips. They must stay valid until the last.
  virtual Steps take_ends(const Climbs& ends) = 0;
  virtual Steps multiply(const Climbs& starts) = 0;
  // Copies out costs of the last strip, which are in row-major order, from the index `first` on. If the climbs have
  // lengths, which only the CPU takes, each row of costs is followed by its row of lengths.
  virtual void read(std::size_t first, std::span<double> costs) const = 0;
};

std::unique_ptr<Multiplier> make_cpu_multiplier(Workers& workers);

// The number of starts in a strip that may hold this many costs; at least 1.
std::uint32_t strip_starts(const Problem& problem, std::uint64_t strip_costs);

// The problem must be a matrix, and its goal costs or lengths.
std::unique_ptr<Job> start_matrix(const Problem& problem, Workers& workers, std::unique_ptr<Multiplier> multiplier);

}  // namespace minima::paths
