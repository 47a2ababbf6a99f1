#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/output.hpp"
#include "core/series/windows.hpp"

namespace minima::series {

// The devices' parts in a job. Both report their progress to the output.
class Scanner : public Immovable {
 public:
  // Improves each row's neighbour by all pairs whose weights are not NaN.
  virtual Steps find_nearest(const Sides& sides, std::span<Nearest> nearest, Output& output) = 0;
};

class Matcher : public Immovable {
 public:
  // From the question's pattern to each window of its series.
  virtual Steps find_distances(const Question& question, std::span<double> distances, Output& output) = 0;
};

inline Window pattern_of(const Question& question) {
  return {.samples = question.others().data(), .scale = scale_of(question.others().data(), question.options.size)};
}

inline double pair_count(const Question& question) {
  return static_cast<double>(question.windows_in(question.series)) * question.windows_in(question.others()) /
         (question.other ? 1 : 2);
}

// The first also serves motifs and discords.
std::unique_ptr<Job> start_profile(const Question& question, Workers& workers, std::unique_ptr<Scanner> scanner);
std::unique_ptr<Job> start_matches(const Question& question, std::unique_ptr<Matcher> matcher);

// `tile_windows` is the most that a tile has along a side; 0 leaves that to the device.
std::unique_ptr<Job> start_on_cpu(const Question& question, Workers& workers, std::uint32_t tile_windows);

}  // namespace minima::series
