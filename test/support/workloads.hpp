// The reference workloads' published cases, for tests and benchmarks.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/workloads/permutations.hpp"
#include "core/workloads/photons.hpp"
#include "core/workloads/triangles.hpp"
#include "core/workloads/walks.hpp"
#include "kernels/workloads/operations.hpp"
#include "support/jobs.hpp"

namespace minima::testing {

// Each starts a job on the GPU, or with the workers.
#if MINIMA_CUDA
#define MINIMA_START(name, input, device, workers)                                                 \
  ((device) == Device::gpu ? name::start_on_gpu : name::kOperation.start_on_cpu)((input).finish(), \
                                                                                 {.workers = &(workers)})
#else
#define MINIMA_START(name, input, device, workers) \
  (static_cast<void>(device), name::kOperation.start_on_cpu((input).finish(), {.workers = &(workers)}))
#endif

inline std::unique_ptr<Job> start_workload(const permutations::Problem& problem, Device device, Workers& workers) {
  InputBuffer input;
  input.add_value(problem);
  return MINIMA_START(permutations, input, device, workers);
}

inline std::unique_ptr<Job> start_workload(const std::vector<triangles::Point>& points, Device device,
                                           Workers& workers) {
  InputBuffer input;
  input.add_array<triangles::Point>(points);
  return MINIMA_START(triangles, input, device, workers);
}

inline std::unique_ptr<Job> start_workload(const walks::RandomWalk& walk, Device device, Workers& workers) {
  InputBuffer input;
  input.add_value(walk);
  return MINIMA_START(walks, input, device, workers);
}

inline std::unique_ptr<Job> start_workload(const photons::Scene& scene, Device device, Workers& workers) {
  InputBuffer input;
  input.add_value(scene);
  return MINIMA_START(photons, input, device, workers);
}

#undef MINIMA_START

// Item i at position k, both from 1, costs v[i] / (i + size - k).
inline permutations::Problem weighted_values(std::uint32_t size, double target) {
  constexpr std::array kValues{31.4234, -333.145, 7.1119,  127.001, -12345.7, 2.47,    -27.79,
                               8.888,   -1111.2,  0.90003, 10.1235, -1.57,    -42.0099};
  permutations::Problem problem{.size = size, .has_target = true, .target = target};
  for (std::uint32_t k = 0; k < size; ++k) {
    for (std::uint32_t i = 0; i < size; ++i) problem.costs[k][i] = kValues.at(i) / (i + size - k);
  }
  return problem;
}

// MCX's benchmark cube60, which absorbs 17.69%.
inline photons::Scene cube60(std::uint64_t count) {
  photons::Scene scene{.photons = count, .source = {29, 29, 0}, .max_path = 1094, .shape_count = 1};
  scene.shapes[0] = {.solid = {.a = {0, 0, 0}, .b = {60, 60, 60}}, .mua = 0.005, .free_path = 1, .g = 0.01F};
  return scene;
}

// Of a scene of one shape.
inline double absorbed_share(const photons::Scene& scene, const std::vector<float>& records) {
  double weights = 0;
  for (std::size_t at = photons::kPaths; at < records.size(); at += record_floats(scene)) {
    weights += std::exp(-scene.shapes[0].mua * records[at]);
  }
  return 1 - (weights / static_cast<double>(scene.photons));
}

// The reference: every point against every triangle, in 128 bits.
inline std::vector<triangles::Triangle> count_plainly(const std::vector<triangles::Point>& points) {
  const auto side = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    __extension__ using Wide = __int128;
    const auto wedge = [&](std::uint32_t p, std::uint32_t q) {
      return (Wide{points[p].x} * points[q].y) - (Wide{points[p].y} * points[q].x);
    };
    const Wide area = wedge(a, b) + wedge(b, c) + wedge(c, a);
    return static_cast<int>(area > 0) - static_cast<int>(area < 0);
  };
  const auto size = static_cast<std::uint32_t>(points.size());
  std::vector<triangles::Triangle> best;
  const auto consider = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const int outside = -side(a, b, c);
    if (outside == 0) return;
    int inside = -3;
    for (std::uint32_t p = 0; p < size; ++p) {
      if (side(a, b, p) != outside && side(b, c, p) != outside && side(c, a, p) != outside) ++inside;
    }
    if (best.empty() || inside > best[0].inside) best = {{.corners = {a, b, c}, .inside = inside}};
  };
  for (std::uint32_t a = 0; a < size; ++a) {
    for (std::uint32_t b = a + 1; b < size; ++b) {
      for (std::uint32_t c = b + 1; c < size; ++c) consider(a, b, c);
    }
  }
  return best;
}

}  // namespace minima::testing
