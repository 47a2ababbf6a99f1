#include <algorithm>
#include <cstdlib>
#include <limits>

#include "core/stopwatch.hpp"
#include "slices/baselines.hpp"
#include "slices/workloads.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace minima::bench {
namespace {

// NOLINTBEGIN(portability-simd-intrinsics): being plain AVX2 is the point
[[gnu::target("avx2")]] inline std::uint32_t slice_sum(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  __m256i wide = _mm256_setzero_si256();
  std::size_t i = 0;
  for (; i + 32 <= size; i += 32) {
    wide = _mm256_add_epi64(wide, _mm256_sad_epu8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(a + i)),
                                                  _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + i))));
  }
  __m128i narrow = _mm_add_epi64(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
  for (; i + 8 <= size; i += 8)
    narrow = _mm_add_epi64(narrow, _mm_sad_epu8(_mm_loadu_si64(a + i), _mm_loadu_si64(b + i)));
  int sum = _mm_cvtsi128_si32(_mm_add_epi64(narrow, _mm_unpackhi_epi64(narrow, narrow)));
  for (; i < size; ++i) sum += std::abs(a[i] - b[i]);
  return static_cast<std::uint32_t>(sum);
}
// NOLINTEND(portability-simd-intrinsics)

[[gnu::target("avx2")]] float pair_distance(const std::uint8_t* a, const std::uint8_t* b, std::size_t length) {
  const auto [size, shift] = kSlicing;
  std::uint32_t best = std::numeric_limits<std::uint32_t>::max();
  for (std::size_t i = 0; i + size <= length; i += shift) {
    for (std::size_t j = 0; j + size <= length; j += shift) best = std::min(best, slice_sum(a + i, b + j, size));
  }
  return static_cast<float>(kSlicing.distance(best));
}

}  // namespace

bool has_avx2() { return __builtin_cpu_supports("avx2"); }

TimedMatrix run_plain_avx2(const Corpus& corpus, std::uint32_t rows) {
  std::vector<float> distances;
  distances.reserve(std::size_t{rows} * corpus.size());
  const Stopwatch watch;
  for (std::uint32_t a = 0; a < rows; ++a) {
    for (std::uint32_t b = a + 1; b < corpus.size(); ++b) {
      distances.push_back(pair_distance(corpus.data(a), corpus.data(b), corpus.length(a)));
    }
  }
  return {.ms = watch.elapsed_ms(), .distances = std::move(distances)};
}

}  // namespace minima::bench

#else

namespace minima::bench {

bool has_avx2() { return false; }
TimedMatrix run_plain_avx2(const Corpus&, std::uint32_t) { std::abort(); }

}  // namespace minima::bench

#endif
