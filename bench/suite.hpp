// The cases that scripts/compare runs: one or two for each kind of kernel, quick to set up and to check. Those for the
// CPU take one thread.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "core/job.hpp"
#include "core/stopwatch.hpp"
#include "harness.hpp"

namespace minima::bench {

inline void add_suite_case(Device device, const char* name, const std::function<void()>& check,
                           const std::function<Sample()>& measure) {
  add_case({.name = fmt::format("suite/{}/{}", device == Device::gpu ? "gpu" : "cpu", name),
            .repetitions = device == Device::gpu ? 9 : 3,
            .check = check,
            .measure = measure});
}

template <class Run>
Sample time_of(const Run& run) {
  const Stopwatch watch;
  run();
  return {.ms = watch.elapsed_ms()};
}

// The wall time of the steps that compute: planning, packing, kernels and waiting for them. The steps that only
// hand results to the host are left out.
double compute_ms(Job& job);

void add_workload_suite(Device device);
void add_slice_suite(Device device);
void add_path_suite(Device device);
void add_reduction_suite(Device device);
void add_vector_suite(Device device);

}  // namespace minima::bench
