// How fast the machine is, for the cost models that choose a device or a method and that size a step. No result depends
// on these figures; the benchmark's cases `choices` hold them to measurements. The CPU's are for one thread, and the
// GPU's for a mid-range card, which is enough, since the choice of device is close only for jobs of a few milliseconds.
#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace minima::machine {

// An H100. It stands in until the engine has found its own card, so that a fast card is looked for.
inline constexpr CardSpeed kFastCard{.multiprocessors = 132, .float64_per_ms = 16.7e9};

inline constexpr double kUploadBytesPerMs = 1e7;

// Slices. slices/costs.hpp has the unit of cost, and slices/tuning.hpp what each method costs in that unit.
inline constexpr double kSliceCostPerThreadMs = 1.5e8;
inline constexpr double kSliceCostPerMultiprocessorMs = 5e8;
inline constexpr double kSliceGpuSetupMs = 1;
inline constexpr double kSeedMsPerItem = 4e-5;  // that is indexed or looked up
inline constexpr double kSeedMsPerHead = 1e-4;
inline constexpr double kSeedThreadsPerMultiprocessor = 2;

// Vectors. vectors/cpu_scanner.hpp has the unit of cost.
inline constexpr double kVectorCostPerThreadMs = 4e7;
inline constexpr double kVectorCostPerGpuMs = 5e9;
inline constexpr double kVectorGpuSetupMs = 1.5;

// Lookups in an index.
inline constexpr double kLookupComponentsPerThreadMs = 2.5e7;
inline constexpr double kLookupMostReadingThreads = 4;
inline constexpr double kLookupFloatsOnGpuMs = 0.15;
inline constexpr double kLookupSliceBytesPerThreadMs = 5e7;  // bytes summed for slice pairs
inline constexpr double kLookupSlicesOnGpuMs = 8;

// Series. A pair is one of a profile, and a sample one in a sum over a window. On the GPU each takes some float64
// operations, and some time of a multiprocessor for all else.
inline constexpr double kSeriesMsPerPair = 4e-7;
inline constexpr double kSeriesMsPerSample = 3e-7;
inline constexpr double kSeriesFloat64PerPair = 6;
inline constexpr double kSeriesFloat64PerSample = 16;
inline constexpr double kSeriesMultiprocessorMsPerPair = 4.5e-8;
inline constexpr double kSeriesMultiprocessorMsPerSample = 1.4e-7;
inline constexpr double kSeriesCopyMsPerWindow = 5e-6;
inline constexpr double kSeriesProfileGpuSetupMs = 2;
inline constexpr double kSeriesMatchesGpuSetupMs = 1;

// Paths on the CPU. A level is one of the elimination tree of a contraction hierarchy.
inline constexpr double kPreparingMsPerEdge = 6e-5;
inline constexpr double kDijkstraMsPerState = 6e-5;
inline constexpr double kDijkstraMsPerArc = 3e-5;
inline constexpr double kClimbMsPerArc = 1e-6;
inline constexpr double kClimbMsPerLevel = 2e-5;
inline constexpr double kSweepMsPerArc = 1e-6;
inline constexpr double kSweepMsPerState = 1.5e-5;
inline constexpr double kMeetingSetupMs = 1.5e-5;
inline constexpr double kMeetingMsPerLevel = 5e-8;

// Paths on the GPU, where a search needs a few rounds for each breadth-first level, however little work they hold.
inline constexpr double kPathGpuSetupMs = 1;
inline constexpr double kPathCopyBytesPerMs = 6e6;
inline constexpr double kPathSearchesPerWave = 512;
inline constexpr double kPathBlockMsPerLevel = 0.012;
inline constexpr double kPathBlockMsPerArc = 2e-6;
inline constexpr double kPathWholeGpuMsPerLevel = 0.04;
inline constexpr double kPathWholeGpuMsPerArc = 6e-8;

inline constexpr double kReductionBytesPerThreadMs = 1e7;

// Tours and the reference workloads, each by its unit of work.
struct Rate {
  double thread_ms = 0;
  double gpu_ms = 0;
  double gpu_setup_ms = 0;

  [[nodiscard]] constexpr double on_cpu(double units, double threads) const { return units * thread_ms / threads; }
  [[nodiscard]] constexpr double on_gpu(double units) const { return gpu_setup_ms + (units * gpu_ms); }
};

inline constexpr Rate kTourEntry{.thread_ms = 1.5e-5, .gpu_ms = 3e-7, .gpu_setup_ms = 1};
inline constexpr double kShortTourMsPerStop = 5;
inline constexpr Rate kPermutationBranch{.thread_ms = 0.01, .gpu_ms = 2e-5, .gpu_setup_ms = 0.5};
inline constexpr Rate kPhotonEvent{.thread_ms = 1e-4, .gpu_ms = 2e-7, .gpu_setup_ms = 3};
inline constexpr Rate kTriangle{.thread_ms = 5e-6, .gpu_ms = 1e-8, .gpu_setup_ms = 1};
inline constexpr Rate kWalkStep{.thread_ms = 0.01, .gpu_ms = 0.004, .gpu_setup_ms = 1};
inline constexpr Rate kWalkEntry{.thread_ms = 1e-6, .gpu_ms = 2e-8};

}  // namespace minima::machine
