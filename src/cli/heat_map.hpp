#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

namespace minima::cli {

// A square picture of a symmetric matrix, in which dark is close. Where a pixel stands for several pairs it shows the
// closest, so that a lone duplicate stays visible.
class HeatMap {
 public:
  explicit HeatMap(std::size_t vectors);

  // A vector's distances to all later ones; infinity for none.
  void add_row(std::size_t vector, const std::vector<float>& distances);

  // Returns a sentence that explains the colours.
  std::string write_png(std::ostream& out) const;

 private:
  [[nodiscard]] std::size_t cell_of(std::size_t vector) const { return vector * side_ / vectors_; }

  std::size_t vectors_;
  std::size_t side_;
  std::vector<float> cells_;  // only those on and above the diagonal are filled
};

}  // namespace minima::cli
