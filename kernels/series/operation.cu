#include <algorithm>
#include <bit>
#include <vector>

#include "core/series/operation.hpp"
#include "kernels/runtime.cuh"
#include "kernels/series/operation.hpp"
#include "kernels/series/patches.cuh"

namespace minima::series {
namespace {

constexpr std::uint32_t kMostSize = 1 << 14;
constexpr std::uint32_t kMostPatchWindows = 4096;
constexpr std::uint32_t kMostPatchesPerWarp = 16;
constexpr std::uint32_t kLeastPatchWindows = 256;
constexpr double kProfileLaunchMs = 33;
constexpr double kMatchLaunchMs = 17;

// A thread for each window. Neighbouring threads read neighbouring samples.
__global__ void measure_windows(const Window pattern, const double* series, const Options options, const Range run,
                                double* distances) {
  const std::uint64_t window = run.begin + gpu::thread_number();
  if (window < run.end) distances[window] = distance_to(pattern, series + window, options.size, options.normalized);
}

struct DeviceWindows {
  DeviceWindows(const Question& question, std::span<const double> series)
      : samples(series.size()), scales(series.empty() ? 0 : question.windows_in(series)), terms(scales.size()) {}

  Steps upload(const Windows& windows, Workers& workers) {
    co_await gpu::upload_in_steps<double>(windows.samples, samples.data(), workers);
    co_await gpu::upload_in_steps<Scale>(windows.scales, scales.data(), workers);
    co_await gpu::upload_in_steps<Terms>(windows.terms, terms.data(), workers);
  }
  [[nodiscard]] WindowsView view() const {
    return {.samples = samples.data(), .scales = scales.data(), .terms = terms.data()};
  }

  gpu::Buffer<double> samples;
  gpu::Buffer<Scale> scales;
  gpu::Buffer<Terms> terms;
};

// A patch's pairs, and the samples that start its running sums.
double work_of(double rows, double columns, double size) { return (rows * columns) + ((rows + columns) * size); }

// The work that each warp does in a launch of the usual length.
double work_per_warp(std::uint32_t warps) { return kProfileLaunchMs / gpu_ms_per_pair(gpu::speed()) / warps; }

// Chooses the side of a patch. It should be large enough that starting the running sums costs little beside the rest,
// but not so large that some warps get no patch. A launch lasts at least as long as a patch takes a warp, so a slow
// card gets smaller ones. Only very large windows may lengthen a launch, to a few times its usual length.
std::uint32_t patch_windows_for(const Question& question, std::uint32_t warps) {
  constexpr double kMostOverrun = 6;
  const std::uint32_t size = question.options.size;
  const auto for_all_warps = static_cast<std::uint32_t>(std::sqrt(pair_count(question) / (4.0 * warps)));
  const double usual = work_per_warp(warps);
  std::uint32_t side = std::clamp(std::bit_floor(std::max(for_all_warps, size)), kLeastPatchWindows, kMostPatchWindows);
  while (side > kLeastPatchWindows &&
         (work_of(side, side, 0) > usual || work_of(side, side, size) > kMostOverrun * usual))
    side /= 2;
  return side;
}

class ProfileScanner final : public Scanner {
 public:
  ProfileScanner(const Question& question, Workers& workers, std::uint32_t patch_windows)
      : workers_(&workers),
        warps_(warps_at_once(question.options.normalized)),
        patch_windows_(patch_windows != 0 ? patch_windows : patch_windows_for(question, warps_)),
        rows_(question, question.series),
        other_(question, question.other.value_or(std::span<const double>())),
        patches_(std::size_t{warps_} * kMostPatchesPerWarp),
        patches_taken_(1),
        edges_(std::size_t{warps_} * patch_windows_),
        ceilings_(rows_.scales.size()),
        nearest_(ceilings_.size()),
        locks_(ceilings_.size()) {}

  Steps find_nearest(const Sides& sides, std::span<Nearest> nearest, Output& output) override {
    Join join = sides.join();
    co_await rows_.upload(sides.rows, *workers_);
    if (sides.other) co_await other_.upload(*sides.other, *workers_);
    join.rows = rows_.view();
    join.columns = (sides.other ? other_ : rows_).view();
    co_await gpu::upload_in_steps<Nearest>(nearest, nearest_.data(), *workers_);
    ceilings_.fill(kInfinity);
    locks_.set_bytes(0, locks_.size(), 0);

    Patches patches;
    co_await patches.cut(sides, patch_windows_);
    while (scan_more(join, patches)) {
      output.set_work_done(std::min(patches.pairs_handed_out(), output.progress().total));
      co_await next_step();
    }
    co_await nearest_.download_in_steps(nearest);
  }

 private:
  // Scans the next batch of patches, and returns false if none was left. A batch has a multiple of the number of warps,
  // so that no warp idles while others do a last patch.
  bool scan_more(const Join& join, Patches& patches) {
    std::vector<Patch> some;
    const double wanted = work_per_warp(warps_) * warps_;
    double work = 0;
    while (some.size() < patches_.size() && (some.size() % warps_ != 0 || work < wanted)) {
      const std::optional<Patch> patch = patches.next();
      if (!patch) break;
      some.push_back(*patch);
      work += work_of(patch->rows.size(), patch->columns.size(), join.size);
    }
    if (some.empty()) return false;
    patches_.upload(0, some);
    patches_taken_.set_bytes(0, 1, 0);
    scan_patches({.join = join,
                  .patches = patches_.data(),
                  .patch_count = static_cast<std::uint32_t>(some.size()),
                  .patches_taken = patches_taken_.data(),
                  .edges = edges_.data(),
                  .edge_length = patch_windows_,
                  .ceilings = ceilings_.data(),
                  .nearest = nearest_.data(),
                  .locks = locks_.data()},
                 warps_);
    gpu::wait_for_kernels();
    return true;
  }

  Workers* workers_;
  std::uint32_t warps_;
  std::uint32_t patch_windows_;
  DeviceWindows rows_;
  DeviceWindows other_;
  gpu::Buffer<Patch> patches_;
  gpu::Buffer<std::uint32_t> patches_taken_;
  gpu::Buffer<double> edges_;
  gpu::Buffer<double> ceilings_;
  gpu::Buffer<Nearest> nearest_;
  gpu::Buffer<std::uint32_t> locks_;
};

class GpuMatcher final : public Matcher {
 public:
  GpuMatcher(const Question& question, Workers& workers)
      : workers_(&workers),
        series_(question.series.size()),
        pattern_(question.options.size),
        distances_(question.windows_in(question.series)) {}

  Steps find_distances(const Question& question, std::span<double> distances, Output& output) override {
    co_await gpu::upload_in_steps(question.series, series_.data(), *workers_);
    co_await gpu::upload_in_steps(question.others().first(pattern_.size()), pattern_.data(), *workers_);
    const Window pattern{.samples = pattern_.data(), .scale = pattern_of(question).scale};
    const Range all{.begin = 0, .end = static_cast<std::uint32_t>(distances.size())};
    const double per_launch = kMatchLaunchMs / gpu_ms_per_sample(gpu::speed()) / (question.options.size + 16);
    const auto most = static_cast<std::uint32_t>(std::clamp<double>(per_launch, 1, all.size()));
    for (Range run = all.piece(0, most); !run.empty(); run = all.piece(run.end, most)) {
      gpu::launch(measure_windows, gpu::blocks_for(run.size()), pattern, series_.data(), question.options, run,
                  distances_.data());
      gpu::wait_for_kernels();
      output.count_work(run.size());
      co_await next_step();
    }
    co_await distances_.download_in_steps(distances);
  }

 private:
  Workers* workers_;
  gpu::Buffer<double> series_;
  gpu::Buffer<double> pattern_;
  gpu::Buffer<double> distances_;
};

}  // namespace

std::unique_ptr<Job> start_in_patches(const Question& question, Workers& workers, std::uint32_t patch_windows) {
  if (question.options.size > kMostSize) return nullptr;
  if (question.options.goal == Goal::matches)
    return start_matches(question, std::make_unique<GpuMatcher>(question, workers));
  return start_profile(question, workers, std::make_unique<ProfileScanner>(question, workers, patch_windows));
}

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  return start_in_patches(Question::read(input), *context.workers, 0);
}

}  // namespace minima::series
