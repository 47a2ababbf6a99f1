// A matrix of costs on a contracted graph. Every start and every end climbs once, and the rest is a product of their
// labels with minimum and plus in the place of plus and times. It gives the bits that each pair alone would.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/paths/hierarchy/climbs.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

// A device that multiplies, a strip of starts at a time.
class Multiplier : public Immovable {
 public:
  // The most costs in a strip of more than one start.
  [[nodiscard]] virtual std::uint64_t strip_costs() const = 0;
  // The ends stay for all strips.
  virtual Steps take_ends(const Climbs& ends) = 0;
  virtual Steps multiply(const Climbs& starts) = 0;
  // Of the last strip, row by row.
  virtual void read(std::size_t first, std::span<double> costs) const = 0;
};

std::unique_ptr<Multiplier> make_cpu_multiplier(Workers& workers);

// The starts in a strip of that many costs.
std::uint32_t strip_starts(const Problem& problem, std::uint64_t strip_costs);

// The problem must be a matrix, and its goal costs.
std::unique_ptr<Job> start_matrix(const Problem& problem, Workers& workers, std::unique_ptr<Multiplier> multiplier);

}  // namespace minima::paths
