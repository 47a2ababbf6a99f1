// What our slice code is measured against. All take vectors of one length.
#pragma once

#include <cstdint>
#include <vector>

#include "core/corpus.hpp"
#include "core/slices/slicing.hpp"
#include "harness.hpp"

namespace minima::bench {

struct TimedMatrix {
  double ms;
  std::vector<float> distances;  // the upper triangle
};

// A loop of nothing but vabsdiff4 on registers. It checks its own sums.
Sample run_ceiling();

// One GPU thread a pair, float arithmetic, global memory. The time is the kernel's alone.
TimedMatrix run_naive_kernel(const Corpus& corpus, slices::Slicing slicing);

bool has_avx2();
// One slice pair after another with psadbw, on one thread: the first `rows` rows of the matrix. It has the benefit of
// a size and shift that are fixed at compile time, those of kSlicing.
TimedMatrix run_plain_avx2(const Corpus& corpus, std::uint32_t rows);

}  // namespace minima::bench
