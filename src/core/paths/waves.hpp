#pragma once

#include <cstddef>
#include <span>

#include "core/job.hpp"
#include "core/paths/label.hpp"

namespace minima::paths {

// A device that runs a problem's searches in order, many at a time: a wave.
class Waves : public Immovable {
 public:
  // Takes one step towards the next wave, after which the last one's results are gone. Returns the number of searches
  // that are done so far, which grows when a wave ends.
  virtual std::size_t advance() = 0;

  // For a search of the wave that has just ended. Any thread may call these.
  // The cost of each target, if the goal is costs:
  [[nodiscard]] virtual std::span<const double> target_costs(std::size_t search) const = 0;
  // All labels, which are final up to the dearest target:
  virtual void read_labels(std::size_t search, std::span<Label> labels) const = 0;
};

}  // namespace minima::paths
