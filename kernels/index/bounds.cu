// The bounds of core/index/bounds.hpp on the GPU. A lane sums one row's codes, 16 to a load. A warp has one block of 32
// rows, and takes the least of their bounds. Speed is limited by memory bandwidth.
#include "kernels/index/bounds.cuh"

#include <bit>
#include <string>
#include <vector>

#include "core/index/codes.hpp"
#include "kernels/runtime.cuh"

namespace minima::index {
namespace {

using vectors::Metric;

static_assert(kBlockRows == gpu::kWarpLanes && kCodesAtOnce == sizeof(uint4));

template <Metric M>
__global__ void bound_blocks(const Probe probe, const std::int8_t* codes, const std::span<const CodeTerms> terms,
                             float* bounds) {
  const std::uint64_t own = gpu::thread_number();
  if (own / kBlockRows * kBlockRows >= terms.size()) return;
  const std::uint64_t row = std::min(own, terms.size() - 1);
  const CodeTerms row_terms = terms[row];
  const auto* const loads = reinterpret_cast<const uint4*>(codes + (row * probe.pitch));
  float sum = 0;
#pragma unroll 4
  for (std::uint32_t load = 0; load < probe.pitch / kCodesAtOnce; ++load) {
    const uint4 words = __ldg(loads + load);
    const std::uint32_t all[] = {words.x, words.y, words.z, words.w};
#pragma unroll
    for (std::uint32_t word = 0; word < 4; ++word) {
      const float4 four = __ldg(reinterpret_cast<const float4*>(probe.components) + (4 * load) + word);
      const float components[] = {four.x, four.y, four.z, four.w};
#pragma unroll
      for (std::uint32_t i = 0; i < 4; ++i) {
        const auto code = static_cast<float>(static_cast<std::int8_t>(all[word] >> (8 * i)));
        const float difference = fmaf(-code, row_terms.scale, components[i]);
        if constexpr (M == Metric::l2) sum = fmaf(difference, difference, sum);
        if constexpr (M == Metric::l1) sum += fabsf(difference);
        if constexpr (M == Metric::cosine || M == Metric::inner_product) sum = fmaf(code, components[i], sum);
      }
    }
  }
  float least = probe.bound(row_terms, sum);
  for (std::uint32_t lanes = kBlockRows / 2; lanes > 0; lanes /= 2)
    least = fminf(least, __shfl_xor_sync(gpu::kAllLanes, least, lanes));
  if (own % kBlockRows == 0) bounds[own / kBlockRows] = least;
}

// The form of a segment of float vectors on the device.
class DeviceCodes final : public Resident {
 public:
  static constexpr const char* kName = "codes on the GPU";

  explicit DeviceCodes(const Segment* segment)
      : Resident(Device::gpu),
        host_(segment->form<Codes>(segment->values())),
        codes_(host_->codes()),
        terms_(host_->terms()) {
    set_size(host_->size_bytes());
  }

  void bound(const Probe& probe, float* bounds) const {
    if (terms_.size() == 0) return;
    gpu::launch(with_metric(probe.metric, [](auto metric) { return &bound_blocks<metric.value>; }),
                gpu::blocks_for(terms_.size()), probe, codes_.data(), std::span(terms_.data(), terms_.size()), bounds);
  }

 private:
  Steps build(Workers& workers) override {
    co_await host_->finish(workers);
    co_await codes_.load(workers);
    co_await terms_.load(workers);
    host_.reset();
  }

  std::shared_ptr<Codes> host_;
  gpu::Upload<std::int8_t> codes_;
  gpu::Upload<CodeTerms> terms_;
};

// Device memory for a probe and its bounds. It is resident because allocating takes longer than a lookup. All lookups
// can share it, since each uses it only under one CardLock.
struct Scratch final : Resident {
  explicit Scratch(std::size_t size) : Resident(Device::gpu), floats(size) {}

  gpu::Buffer<float> floats;
};

class GpuBounder final : public Bounder {
 public:
  GpuBounder(const Lookup& lookup, const Context& context)
      : lookup_(&lookup), workers_(context.workers), probe_(probe_for(lookup.question, lookup.value, components_)) {
    std::size_t floats = components_.size();
    for (const LiveSegment& segment : lookup.segments()) {
      codes_.push_back(segment.shared->form<DeviceCodes>(segment.shared.get()));
      floats += blocks_in(segment);
    }
    floats = std::bit_ceil(floats);
    scratch_ = context.residents->find_or_add<Scratch>("bounds " + std::to_string(floats),
                                                       Residents::Keeping::while_room, floats);
  }

  Steps bound(std::span<float> blocks) override {
    for (const auto& codes : codes_) co_await codes->finish(*workers_);
    bound_all(blocks);
    codes_.clear();
    scratch_.reset();
  }

 private:
  void bound_all(std::span<float> blocks) {
    const gpu::CardLock lock;
    gpu::Buffer<float>& floats = scratch_->floats;
    floats.upload(0, {components_.data(), components_.size()});
    probe_.components = floats.data();
    float* bounds = floats.data() + components_.size();
    for (std::size_t segment = 0; segment < codes_.size(); bounds += blocks_in(lookup_->segments()[segment++]))
      codes_[segment]->bound(probe_, bounds);
    if (!blocks.empty()) floats.download(components_.size(), blocks);
  }

  const Lookup* lookup_;
  Workers* workers_;
  std::vector<float> components_;
  Probe probe_;
  std::vector<std::shared_ptr<DeviceCodes>> codes_;
  std::shared_ptr<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context) {
  return std::make_unique<GpuBounder>(lookup, context);
}

}  // namespace minima::index
