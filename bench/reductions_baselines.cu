#include "reductions_baselines.hpp"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <vector>

#include "core/reductions/reference.hpp"
#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "kernels/reductions/segments.cuh"

namespace minima::bench {
namespace {

template <class T>
gpu::Upload<T> uploaded(Bytes data) {
  gpu::Upload<T> upload(records_in<T>(data), reductions::kPaddingBytes / sizeof(T));
  Workers this_thread;
  upload.load(this_thread).finish();
  return upload;
}

// The mean of some runs in a row, after one that warms up.
template <class Launch>
double mean_ms(const Launch& launch) {
  constexpr int kRuns = 10;
  launch();
  gpu::wait_for_kernels();
  const Stopwatch watch;
  for (int run = 0; run < kRuns; ++run) launch();
  gpu::wait_for_kernels();
  return watch.elapsed_ms() / kRuns;
}

struct SegmentStart {
  int width;
  int count;

  __host__ __device__ int operator()(int segment) const { return std::min(segment * width, count); }
};

}  // namespace

double time_device_copy(Bytes data) {
  const auto from = uploaded<std::uint8_t>(data);
  const gpu::Buffer<std::uint8_t> to(data.size());
  return mean_ms([&] {
    gpu::check(cudaMemcpyAsync(to.data(), from.data(), data.size(), cudaMemcpyDeviceToDevice, gpu::CardLock().stream()),
               "copy");
  });
}

double time_reduction_kernels(const reductions::Reduction& reduction) {
  return with_type(reduction.options.element, [&]<class T>(T /*type*/) {
    const auto data = uploaded<T>(reduction.data);
    reductions::SegmentReducer<T> reducer(reduction.options, data.data(), reduction.count);
    return mean_ms([&] { reducer.run(); });
  });
}

double time_cub_minima(const reductions::Reduction& reduction) {
  const auto data = uploaded<float>(reduction.data);
  const gpu::Buffer<float> minima(reduction.segments());
  const auto starts = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0),
      SegmentStart{static_cast<int>(reduction.options.width), static_cast<int>(reduction.count)});
  std::size_t scratch_bytes = 0;
  const auto reduce = [&](void* scratch) {
    gpu::check(
        cub::DeviceSegmentedReduce::Min(scratch, scratch_bytes, data.data(), minima.data(),
                                        static_cast<int>(minima.size()), starts, starts + 1, gpu::CardLock().stream()),
        "reduce segments");
  };
  reduce(nullptr);
  const gpu::Buffer<std::uint8_t> scratch(scratch_bytes);
  const double ms = mean_ms([&] { reduce(scratch.data()); });

  const auto first = records_in<float>(reduction.data).first(reduction.options.width);
  require(minima.front() == reductions::reference::minima(first, first.size())[0].value, "CUB's minimum");
  return ms;
}

}  // namespace minima::bench
