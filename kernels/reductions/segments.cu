#include "kernels/reductions/segments.cuh"

#include <algorithm>
#include <vector>

#include "kernels/reductions/narrow.cuh"
#include "kernels/reductions/wide.cuh"

namespace minima::reductions {

template <class T>
SegmentReducer<T>::SegmentReducer(const Options& options, const T* data, std::uint32_t count)
    : options_(options),
      data_(data),
      count_(count),
      segments_(divide_up(count, options.width)),
      pieces_(divide_up<std::uint32_t>(options.width, kTileBytes / sizeof(T))),
      packed_minima_(
          options.goal == Goal::minima && sizeof(T) == 1 && options.width <= PackedMinimum::kWidest ? segments_ : 0),
      minima_(options.goal == Goal::minima || pieces_ > 1 ? segments_ - packed_minima_.size() : 0),
      piece_minima_(pieces_ > 1 ? segments_ * pieces_ : 0),
      counters_(options.goal == Goal::excess && pieces_ > 1 ? segments_ : 0),
      elements_(options.goal == Goal::minima ? 0 : count),
      overflow_(1) {
  overflow_.fill(kNoOverflow);
}

template <class T>
void SegmentReducer<T>::run() {
  if (options_.goal == Goal::minima) run_for<Goal::minima>();
  if (options_.goal == Goal::broadcast) run_for<Goal::broadcast>();
  if (options_.goal == Goal::excess) run_for<Goal::excess>();
}

template <class T>
void SegmentReducer<T>::read_minima(std::size_t first, std::span<Minimum<T>> minima) const {
  if (packed_minima_.size() == 0) return minima_.download(first, minima);
  std::vector<PackedMinimum> packed(minima.size());
  packed_minima_.download(first, packed);
  std::ranges::transform(packed, minima.begin(), [](PackedMinimum least) {
    return Minimum<T>{.value = static_cast<T>(least.value), .position = least.position};
  });
}

template <class T>
template <Goal G>
void SegmentReducer<T>::run_for() {
  const Problem<T> problem{.data = data_,
                           .count = count_,
                           .width = options_.width,
                           .minima = minima_.data(),
                           .packed_minima = packed_minima_.size() > 0 ? packed_minima_.data() : nullptr,
                           .elements = elements_.data(),
                           .overflow = overflow_.data()};
  if (pieces_ == 1) {
    const Teams teams = teams_for(options_.width * sizeof(T), sizeof(T));
    gpu::launch(reduce_narrow<G, T>, divide_up(segments_, teams.tile_segments), problem, teams);
    return;
  }
  if constexpr (G == Goal::excess) {
    constexpr std::uint32_t kLeastHeldSegments = 8;  // with fewer, the waits cost more than a second read
    if (const std::uint32_t held = gpu::blocks_at_once(subtract_from_held_pieces<T>) / pieces_;
        held >= kLeastHeldSegments) {
      counters_.set_bytes(0, segments_, 0);
      gpu::launch_at_once(subtract_from_held_pieces<T>, std::min(held, segments_) * pieces_, kBlockThreads, problem,
                          pieces_, segments_ * pieces_, piece_minima_.data(), counters_.data());
      return;
    }
  }
  gpu::launch(reduce_pieces<T>, segments_ * pieces_, problem, pieces_, piece_minima_.data());
  gpu::launch(join_pieces<T>, segments_, piece_minima_.data(), pieces_, minima_.data());
  if constexpr (G != Goal::minima) gpu::launch(spread_over_pieces<G, T>, segments_ * pieces_, problem, pieces_);
}

template class SegmentReducer<std::uint8_t>;
template class SegmentReducer<std::int32_t>;
template class SegmentReducer<float>;
template class SegmentReducer<double>;

}  // namespace minima::reductions
