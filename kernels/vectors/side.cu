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
template <class T>
__global__ void prepare(const T* exact, const std::uint32_t count, const std::uint32_t pitch, const Filter filter,
                        const double* center, __half* stored, float* rounded, Terms* terms) {
  const auto team = cg::tiled_partition<kPartialSums>(cg::this_thread_block());
  const std::uint64_t vector = gpu::thread_number() / kPartialSums;
  if (vector >= count) return;
  const T* const x = exact + (vector * pitch);
  const auto sum_of = [&](const auto& term) {
    double sum = 0;
#pragma unroll 4
    for (std::uint32_t i = team.thread_rank(); i < pitch; i += kPartialSums) sum += term(i);
    return cg::reduce(team, sum, cg::plus<double>());
  };

  if (stored == nullptr) {
    const auto round = [&](std::uint32_t i) {
      return fabs(x[i] - double{rounded[(vector * pitch) + i] = Filter::rounded(x[i])});
    };
    const double error = rounded != nullptr ? sum_of(round) : 0;
    if (team.thread_rank() == 0) terms[vector] = filter.l1_terms(error);
    return;
  }
  const double scale = filter.scale(sum_of([&](std::uint32_t i) { return double{x[i]} * x[i]; }));
  const auto y = [&](std::uint32_t i) { return (x[i] * scale) - center[i]; };
  const double squares = sum_of([&](std::uint32_t i) { return y(i) * y(i); });
  if (team.thread_rank() == 0) terms[vector] = filter.terms(squares);
  const double magnification = Filter::magnification(squares);
  for (std::uint32_t i = team.thread_rank(); i < pitch; i += kPartialSums) {
    stored[(vector * pitch) + i] = __double2half(y(i) * magnification);
  }
}

// Writes a vector as components of that type, and fills the rest of `room` with zeros.
void widen(FloatVector vector, Element element, WritableBytes room) {
  if (vector.element == element) {
    std::memcpy(room.data(), vector.bytes.data(), vector.bytes.size());
  } else {
    std::ranges::copy(records_in<float>(vector.bytes), records_in<double>(room).begin());
  }
  std::ranges::fill(room.subspan(vector.size() * size_of(element)), 0);
}

}  // namespace

Side::Side(const Search& search, std::uint32_t capacity, Workers& workers)
    : workers_(&workers),
      pitch_(pitch_of(search)),
      element_(search.widest_element()),
      exact_(std::size_t{capacity} * pitch_ * size_of(element_)),
      terms_(capacity) {
  if (search.options.metric != Metric::l1) {
    stored_ = gpu::Buffer<__half>(std::size_t{capacity} * pitch_);
  } else if (element_ == Element::float64) {
    rounded_ = gpu::Buffer<float>(std::size_t{capacity} * pitch_);
  }
}

// The form that is scored takes at most half the bytes of the exact one.
std::uint64_t Side::bytes_per_vector(const Search& search) {
  return (pitch_of(search) * size_of(search.widest_element()) / 2 * 3) + sizeof(Terms);
}

// The vectors lie in any order on the host, so threads gather them.
Steps Side::load(Range range, std::function<FloatVector(std::uint32_t)> vector) {
  loaded_ = range;
  prepared_ = false;
  const std::uint32_t per_step = std::min(kComponentsPerStep / pitch_, range.size());
  const std::size_t pitch_bytes = pitch_ * size_of(element_);
  for (std::uint32_t first = range.begin; first < range.end; first += per_step) {
    const auto gather = [&](std::size_t done, WritableBytes room) {
      for (auto i = static_cast<std::uint32_t>(first + done); !room.empty(); ++i, room = room.subspan(pitch_bytes))
        widen(vector(i), element_, room.first(pitch_bytes));
    };
    gpu::upload_items(exact_.data() + ((first - range.begin) * pitch_bytes), range.piece(first, per_step).size(),
                      pitch_bytes, *workers_, gather);
    co_await next_step();
  }
}

DeviceVectors Side::prepared(Range range, const Filter& filter, const double* center) {
  if (!std::exchange(prepared_, true)) {
    with_float(element_, [&]<class T>(T /*zero*/) {
      gpu::launch(prepare<T>, gpu::blocks_for(std::uint64_t{loaded_.size()} * kPartialSums),
                  reinterpret_cast<const T*>(exact_.data()), loaded_.size(), pitch_, filter, center, stored_.data(),
                  rounded_.data(), terms_.data());
    });
  }
  const std::size_t first = range.begin - loaded_.begin;
  const float* const rounded = rounded_.size() > 0 ? rounded_.data() : reinterpret_cast<const float*>(exact_.data());
  return {.exact = exact_.data() + (first * pitch_ * size_of(element_)),
          .stored = stored_.size() > 0 ? stored_.data() + (first * pitch_) : nullptr,
          .rounded = stored_.size() > 0 ? nullptr : rounded + (first * pitch_),
          .terms = terms_.data() + first,
          .range = range,
          .pitch = pitch_};
}

}  // namespace minima::vectors
