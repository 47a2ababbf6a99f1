#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/series/windows.hpp"

namespace minima::series {

// Scanner and Matcher are the parts of a job that each device implements. Both report their progress to the output.
class Scanner : public Immovable {
 public:
  // Improves each row's entry in `nearest` with every pair in which neither window has a weight of NaN.
  virtual Steps find_nearest(const Sides& sides, std::span<Nearest> nearest, Output& output) = 0;
};

class Matcher : public Immovable {
 public:
  // Computes the distance from the question's pattern to each window of its series.
  virtual Steps find_distances(const Question& question, std::span<double> distances, Output& output) = 0;
};

inline Window pattern_of(const Question& question) {
  return {.samples = question.others().data(), .scale = scale_of(question.others().data(), question.options.size)};
}

inline double pair_count(const Question& question) {
  return static_cast<double>(question.windows_in(question.series)) * question.windows_in(question.others()) /
         (question.other ? 1 : 2);
}

// start_profile() also serves the goals motifs and discords.
std::unique_ptr<Job> start_profile(const Question& question, Workers& workers, std::unique_ptr<Scanner> scanner);
std::unique_ptr<Job> start_matches(const Question& question, std::unique_ptr<Matcher> matcher);

// `patch_windows` is the most windows along a side of a patch; 0 leaves that to the device.
std::unique_ptr<Job> start_on_cpu(const Question& question, Workers& workers, std::uint32_t patch_windows);

}  // namespace minima::series
