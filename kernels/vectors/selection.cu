// Applies the filter to a block's scores. A warp owns one row of scores, and that row's heap. Its lanes test 256 scores
// at once against the row's limit. The few pairs that pass get their exact distance, four at a time: each is summed by
// a *team* of eight lanes, with one partial sum to a lane. Every new neighbour lowers the limit for the rest of the
// row. Speed is limited by reading the scores.
#include "kernels/vectors/selection.cuh"

#include "core/neighbors.hpp"

namespace minima::vectors {
namespace {

using gpu::kAllLanes;
using gpu::kWarpLanes;

constexpr std::uint32_t kLoadsInFlight = 8;
constexpr std::uint32_t kTeams = kWarpLanes / kPartialSums;

struct Selection {
  Search search;
  Filter filter;
  ScoreBlock block;
  Results results;
};

__device__ double total_of_team(double sum) {
#pragma unroll
  for (std::uint32_t apart = kPartialSums / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(kAllLanes, sum, apart);
  return sum;
}

// The whole warp calls it, each team with its own vectors.
template <Metric M, class T>
__device__ double exact_distance(const T* a, const T* b, std::uint32_t pitch) {
  Sums sums;
#pragma unroll 8
  for (std::uint32_t i = threadIdx.x % kPartialSums; i < pitch; i += kPartialSums) {
    const double x = __ldg(a + i);
    const double y = __ldg(b + i);
    sums.pairs += M == Metric::l2 ? (x - y) * (x - y) : (M == Metric::l1 ? fabs(x - y) : x * y);
    if constexpr (M == Metric::cosine) {
      sums.squares_a += x * x;
      sums.squares_b += y * y;
    }
  }
  sums.pairs = total_of_team(sums.pairs);
  if constexpr (M == Metric::cosine) {
    sums.squares_a = total_of_team(sums.squares_a);
    sums.squares_b = total_of_team(sums.squares_b);
  }
  return sums.distance(M);
}

// Rows and columns count from the block's first. T is the type of the exact components.
template <Metric M, class T>
class Row {
 public:
  __device__ Row(const Selection& selection, std::uint32_t row)
      : selection_(selection),
        row_(row),
        terms_(selection.block.rows.terms[row]),
        scores_(selection.block.scores + (row * selection.block.pitch)) {
    refresh_limit();
  }

  __device__ void scan() {
    const std::uint32_t count = selection_.block.columns.range.size();
    for (std::uint32_t first = 0; first < count; first += kLoadsInFlight * kWarpLanes) {
      float scores[kLoadsInFlight];
#pragma unroll
      for (std::uint32_t i = 0; i < kLoadsInFlight; ++i) scores[i] = __ldcs(scores_ + clamped(first, i));
      std::uint32_t passing = 0;
#pragma unroll
      for (std::uint32_t i = 0; i < kLoadsInFlight; ++i) passing |= (key(clamped(first, i), scores[i]) <= limit_) << i;
      if (!__any_sync(kAllLanes, passing != 0)) continue;
#pragma unroll 1
      for (std::uint32_t i = 0; i < kLoadsInFlight; ++i) {
        const std::uint32_t start = first + (i * kWarpLanes);
        decide(start, (passing >> i & 1) != 0 && start + lane() < count);
      }
    }
  }

 private:
  __device__ static std::uint32_t lane() { return threadIdx.x % kWarpLanes; }

  __device__ static const T* exact(const DeviceVectors& vectors, std::uint32_t number) {
    return static_cast<const T*>(vectors.exact) + (std::size_t{number} * vectors.pitch);
  }

  __device__ std::uint32_t clamped(std::uint32_t first, std::uint32_t load) const {
    return min(first + (load * kWarpLanes) + lane(), selection_.block.columns.range.size() - 1);
  }

  __device__ double key(std::uint32_t column, float score) const {
    const double2 terms = __ldg(reinterpret_cast<const double2*>(selection_.block.columns.terms) + column);
    return selection_.filter.key(terms_, {.base = terms.x, .weight = terms.y}, score);
  }

  __device__ bool keeps_neighbors() const { return selection_.search.options.keeps_heaps(); }

  __device__ NeighborHeap<Match> heap() const {
    return {selection_.results.matches, row_, selection_.search.options.k, selection_.search.options.max_distance};
  }

  __device__ void refresh_limit() {
    limit_ = selection_.filter.limit(keeps_neighbors() ? heap().reach() : selection_.search.options.max_distance);
  }

  // Computes and offers the exact distances for the 32 columns from `start` on. Each lane stands for one column, and is
  // `waiting` if that column passed the filter.
  __device__ void decide(std::uint32_t start, bool waiting) {
    const ScoreBlock& block = selection_.block;
    const double own_key = waiting ? key(start + lane(), scores_[start + lane()]) : 0;
    while (const std::uint32_t lanes = __ballot_sync(kAllLanes, waiting && own_key <= limit_)) {
      const std::uint32_t team = lane() / kPartialSums;
      const bool busy = team < static_cast<std::uint32_t>(__popc(lanes));  // an idle team repeats the first one's work
      const std::uint32_t column = start + __fns(lanes, 0, static_cast<int>(busy ? team : 0) + 1);
      const Match match{
          .distance = exact_distance<M>(exact(block.rows, row_), exact(block.columns, column), block.rows.pitch),
          .a = block.rows.range.begin + row_,
          .b = selection_.search.vector_in(block.columns.range.begin + column)};
      keep(match, busy && lane() % kPartialSums == 0 && selection_.search.counts(match.a, match.b));
      waiting = (lanes >> lane() & 1) != 0 && __popc(lanes & ((1U << lane()) - 1)) >= kTeams;
    }
  }

  __device__ void keep(const Match& match, bool offered) {
    if (!keeps_neighbors()) {
      if (offered && match.distance <= selection_.search.options.max_distance) {
        selection_.results.matches[atomicAdd(selection_.results.count, 1)] = match;
      }
      return;
    }
    for (std::uint32_t team = 0; team < kTeams; ++team) {
      if (offered && lane() / kPartialSums == team && heap().admits(match.distance, match.b)) heap().insert(match);
      __syncwarp();
    }
    refresh_limit();
    __syncwarp();
  }

  const Selection& selection_;
  std::uint32_t row_;
  Terms terms_;
  const float* scores_;
  double limit_;
};

template <Metric M, class T>
__global__ void __launch_bounds__(gpu::kBlockThreads, 4) select_rows(const __grid_constant__ Selection selection) {
  const auto row = static_cast<std::uint32_t>(gpu::thread_number() / kWarpLanes);
  if (row < selection.block.rows.range.size()) Row<M, T>(selection, row).scan();
}

}  // namespace

void select(const Search& search, const Filter& filter, const ScoreBlock& block, const Results& results) {
  const Selection selection{.search = search, .filter = filter, .block = block, .results = results};
  const auto kernel = with_metric(search.options.metric, [&](auto metric) {
    constexpr Metric kMetric = decltype(metric)::value;
    return search.widest_element() == Element::float64 ? &select_rows<kMetric, double> : &select_rows<kMetric, float>;
  });
  gpu::launch(kernel, gpu::blocks_for(block.rows.range.size() * kWarpLanes), selection);
}

}  // namespace minima::vectors
