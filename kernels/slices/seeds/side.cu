#include "kernels/slices/seeds/side.cuh"

#include <algorithm>
#include <cstring>

namespace minima::slices::seeds {

Steps DeviceSide::bring(Range vectors, Workers& workers) {
  constexpr std::uint64_t kPlacesPerStep = 1 << 24;
  co_await extents_.load(workers);
  if (vectors == brought_) co_return;
  brought_ = vectors;
  const std::uint64_t count = places_->count_in(vectors);
  for (std::uint64_t done = 0; done < count; done += kPlacesPerStep) {
    if (done > 0) co_await next_step();
    const auto fill = [&](std::size_t first, WritableBytes room) {
      const auto copy = [&](std::uint32_t vector, Range own) {
        const Bytes rest = host_.vector(vector).subspan(std::size_t{own.begin} * kItemBytes);
        std::memcpy(room.data(), rest.data(), std::min<std::size_t>(rest.size(), own.size() * kItemBytes));
        room = room.subspan(own.size() * kItemBytes);
      };
      places_->for_each_vector(places_->first_of(vectors.begin) + done + first, room.size() / kItemBytes, copy);
    };
    gpu::upload_items(items_.data() + done, std::min(kPlacesPerStep, count - done), kItemBytes, workers, fill);
  }
}

DeviceStarts DeviceSide::starts(const std::uint32_t* groups) const {
  const std::uint64_t first = places_->first_of(brought_.begin);
  return {.corpus = {.bytes = {reinterpret_cast<const std::uint8_t*>(items_.data()), items_.size() * kItemBytes},
                     .extents = {extents_.data(), host_.size()},
                     .first_byte = first * kItemBytes},
          .vectors = brought_,
          .first = first,
          .groups = groups};
}

}  // namespace minima::slices::seeds
