#include "kernels/vectors/side.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>
#include <cstring>

namespace minima::vectors {
namespace {

namespace cg = cooperative_groups;

constexpr std::uint32_t kComponentsPerStep = 4 << 20;

// Eight lanes prepare a vector. Only their first pass over it reads device memory; the later passes hit the caches.
__global__ void prepare(const float* exact, const std::uint32_t count, const std::uint32_t pitch, const Filter filter,
                        const float* center, __half* stored, Terms* terms) {
  const auto team = cg::tiled_partition<kPartialSums>(cg::this_thread_block());
  const std::uint64_t vector = gpu::thread_number() / kPartialSums;
  if (vector >= count) return;
  const float* const x = exact + (vector * pitch);
  const auto squares_of = [&](const auto& component) {
    double sum = 0;
#pragma unroll 4
    for (std::uint32_t i = team.thread_rank(); i < pitch; i += kPartialSums) sum += component(i) * component(i);
    return cg::reduce(team, sum, cg::plus<double>());
  };

  const double scale = filter.scale(squares_of([&](std::uint32_t i) { return double{x[i]}; }));
  const auto y = [&](std::uint32_t i) { return (x[i] * scale) - center[i]; };
  const double squares = squares_of(y);
  if (team.thread_rank() == 0) terms[vector] = filter.terms(scale, squares);
  if (stored == nullptr) return;
  const double stretch = filter.stretch(squares);
  for (std::uint32_t i = team.thread_rank(); i < pitch; i += kPartialSums) {
    stored[(vector * pitch) + i] = __double2half(y(i) * stretch);
  }
}

}  // namespace

Side::Side(const Search& search, std::uint32_t capacity, Workers& workers)
    : workers_(&workers), pitch_(pitch_of(search)), exact_(std::size_t{capacity} * pitch_), terms_(capacity) {
  if (search.options.metric != Metric::l1) stored_ = gpu::Buffer<__half>(exact_.size());
}

std::uint64_t Side::bytes_per_vector(const Search& search) {
  return (pitch_of(search) * (sizeof(float) + sizeof(__half))) + sizeof(Terms);
}

// The vectors lie in any order on the host, so threads gather them.
Steps Side::load(Range range, std::function<Bytes(std::uint32_t)> vector) {
  loaded_ = range;
  prepared_ = false;
  const std::uint32_t per_step = std::min(kComponentsPerStep / pitch_, range.size());
  const std::size_t pitch_bytes = pitch_ * sizeof(float);
  for (std::uint32_t first = range.begin; first < range.end; first += per_step) {
    const auto gather = [&](std::size_t done, WritableBytes room) {
      for (auto i = static_cast<std::uint32_t>(first + done); !room.empty(); ++i, room = room.subspan(pitch_bytes)) {
        const Bytes bytes = vector(i);
        std::memcpy(room.data(), bytes.data(), bytes.size());
        std::memset(room.data() + bytes.size(), 0, pitch_bytes - bytes.size());
      }
    };
    gpu::upload_items(exact_.data() + (std::size_t{first - range.begin} * pitch_), range.part(first, per_step).size(),
                      pitch_bytes, *workers_, gather);
    co_await next_step();
  }
}

DeviceVectors Side::prepared(Range range, const Filter& filter, const float* center) {
  if (!std::exchange(prepared_, true)) {
    gpu::launch(prepare, gpu::blocks_for(std::uint64_t{loaded_.size()} * kPartialSums), exact_.data(), loaded_.size(),
                pitch_, filter, center, stored_.data(), terms_.data());
  }
  const std::size_t first = range.begin - loaded_.begin;
  return {.exact = exact_.data() + (first * pitch_),
          .stored = stored_.size() > 0 ? stored_.data() + (first * pitch_) : nullptr,
          .terms = terms_.data() + first,
          .range = range,
          .pitch = pitch_};
}

}  // namespace minima::vectors
