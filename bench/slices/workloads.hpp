// The corpora of the slice benchmarks, and their right answers. Each is made when it is first needed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/search.hpp"
#include "support/vectors.hpp"

namespace minima::bench {

inline constexpr slices::Slicing kSlicing{.size_bytes = 264, .shift_bytes = 264};
inline constexpr std::uint32_t kNeighbors = 10;
// About one pair of random vectors in 20,000 is this close.
inline constexpr double kThreshold = 67;

class Workload {
 public:
  Workload(const char* name, std::uint32_t rows, std::uint32_t shortest, std::uint32_t longest)
      : name_(name), rows_(rows), shortest_(shortest), longest_(longest) {}

  [[nodiscard]] const char* name() const { return name_; }
  const testing::Vectors& vectors();
  slices::Search search(slices::Goal goal);

  // The byte differences that the definition asks for, with a among the first `rows`.
  double useful_differences(std::uint32_t rows);
  double useful_differences() { return useful_differences(rows_); }

  // Whole answers from the SIMD code, each checked against the reference on a sample of rows.
  const std::vector<slices::Match>& pairs();
  const std::vector<slices::Match>& neighbors();
  const std::vector<float>& matrix();

  // Throws unless the sample's rows are the reference's.
  void check_sample(const std::vector<slices::Match>& neighbors);

 private:
  // For each row of the sample, its pairs with all other vectors.
  const std::vector<std::vector<slices::Match>>& sample();

  const char* name_;
  std::uint32_t rows_;
  std::uint32_t shortest_;
  std::uint32_t longest_;
  std::optional<testing::Vectors> vectors_;
  std::vector<std::vector<slices::Match>> sample_;
  std::vector<slices::Match> pairs_;
  std::vector<slices::Match> neighbors_;
  std::vector<float> matrix_;
};

// For searches that would take the reference hours. It throws unless some rows have the neighbours that the SIMD code
// finds pair by pair, and the reference agrees on each of those.
void check_some_neighbors(const slices::Search& search, const std::vector<slices::Match>& neighbors);

slices::Tuning tuning_of(Device device, const Workers& workers);

// A job that has its vectors on the device already.
std::unique_ptr<Job> start_loaded(const slices::Search& search, Device device, const slices::Tuning& tuning,
                                  Workers& workers);

// Into a table of its name.
void load_once(Workload& workload);

Workload& uniform();  // 7,000 x 4,000 bytes
Workload& mixed();    // 7,000 x 500 to 8,000 bytes
Workload& large();    // 100,000 x 4,000 bytes

}  // namespace minima::bench
