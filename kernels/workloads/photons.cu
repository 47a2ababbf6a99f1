// The kernel runs as many threads as can be resident on the card. Each follows one photon after another, with the scene
// in constant memory. The instruction issue rate bounds it, and lanes that end or begin a photon stall their warp.
#include <curand_philox4x32_x.h>

#include <algorithm>

#include "core/workloads/photons.hpp"
#include "kernels/runtime.cuh"
#include "kernels/workloads/operations.hpp"

namespace minima::photons {
namespace {

constexpr std::uint32_t kBlocksPerMultiprocessor = 3;

// The generator behind curandStatePhilox4_32_10_t, called without a state: the photon and the event form its counter.
struct DeviceRandom {
  __host__ __device__ Draw operator()(std::uint64_t seed, std::uint64_t photon, std::uint64_t event) const {
#ifdef __CUDA_ARCH__
    const uint4 drawn =
        curand_Philox4x32_10(make_uint4(event, event >> 32, photon, photon >> 32), make_uint2(seed, seed >> 32));
    return {drawn.x, drawn.y, drawn.z, drawn.w};
#else
    return {};  // never runs; the code that calls it is merely compiled for the host too
#endif
  }
};

struct Counters {
  std::uint32_t claimed;
  std::uint32_t last_busy_launch;
};

__global__ void __launch_bounds__(gpu::kBlockThreads, kBlocksPerMultiprocessor)
    follow_photons(const __grid_constant__ Scene scene, const Batch batch, Lane* lanes, double* paths,
                   const std::uint32_t events, const std::uint32_t launch, Counters* counters) {
  Lane lane = lanes[gpu::thread_number()];
  // A lane that has found the batch used up asks no more, so the counter cannot wrap.
  if (launch > 1 && !lane.flying && lane.place >= batch.count) return;
  const auto claim = [counters] { return atomicAdd(&counters->claimed, 1); };
  double* const own_paths = paths + (gpu::thread_number() * scene.shape_count);
  if (follow(scene, batch, lane, own_paths, events, DeviceRandom(), claim)) counters->last_busy_launch = launch;
  lanes[gpu::thread_number()] = lane;
}

class GpuTracer final : public Tracer {
 public:
  GpuTracer(const Scene& scene, std::uint32_t multiprocessors)
      : scene_(scene),
        lanes_(gpu::kBlockThreads * std::min<std::uint64_t>(multiprocessors * kBlocksPerMultiprocessor,
                                                            (scene.photons / gpu::kBlockThreads) + 1)) {
    constexpr std::uint64_t kMostRecordBytes = 256 << 20;
    const std::uint64_t room = std::min(kMostRecordBytes, gpu::free_bytes() / 2) / sizeof(float) / record_floats(scene);
    most_batch_ = static_cast<std::uint32_t>(std::max<std::uint64_t>(std::min(room, scene.photons), 1));
    records_ = gpu::Buffer<float>(std::size_t{most_batch_} * record_floats(scene));
    lanes_.fill({});
  }

  [[nodiscard]] std::uint32_t least_batch() const override {
    return std::min<std::uint32_t>(lanes_.size(), most_batch_);
  }
  [[nodiscard]] std::uint32_t most_batch() const override { return most_batch_; }

  void begin(std::uint64_t first, std::uint32_t count) override {
    batch_ = {.first = first, .count = count, .records = records_.data()};
    counters_.set_bytes(0, 1, 0);
    launches_ = 0;
  }

  bool advance(std::uint32_t events) override {
    gpu::launch(follow_photons, gpu::blocks_for(lanes_.size()), scene_, batch_, lanes_.data(), paths_.data(), events,
                ++launches_, counters_.data());
    return counters_.front().last_busy_launch == launches_;
  }

  void read(std::size_t first, std::span<float> floats) override { records_.download(first, floats); }

 private:
  Scene scene_;
  gpu::Buffer<Lane> lanes_;
  gpu::Buffer<double> paths_{lanes_.size() * scene_.shape_count};
  gpu::Buffer<Counters> counters_{1};
  gpu::Buffer<float> records_;
  std::uint32_t most_batch_ = 0;
  Batch batch_;
  std::uint32_t launches_ = 0;
};

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const auto scene = input.next_value<Scene>();
  return start_job(scene, std::make_unique<GpuTracer>(scene, gpu::multiprocessors()));
}

}  // namespace minima::photons
