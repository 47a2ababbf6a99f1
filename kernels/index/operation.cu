#include "kernels/index/operation.hpp"

#include <vector>

#include "core/index/matching.hpp"
#include "core/index/operations.hpp"
#include "kernels/index/bounds.cuh"
#include "kernels/runtime.cuh"
#include "kernels/slices/operation.hpp"

namespace minima::index {
namespace {

// The form of a segment for searches of slices on the device.
class DeviceBytes final : public Resident {
 public:
  static constexpr const char* kName = "bytes on the GPU";

  explicit DeviceBytes(const Values& values)
      : Resident(Device::gpu), owner_(values.owner), bytes_(values.corpus.bytes, slices::kPaddingBytes) {
    set_size(bytes_.size_bytes());
  }

  [[nodiscard]] const std::uint8_t* data() const { return bytes_.data(); }

 private:
  Steps build(Workers& workers) override {
    while (bytes_.load_more(workers)) co_await next_step();
  }

  std::shared_ptr<const void> owner_;
  gpu::Upload<std::uint8_t> bytes_;
};

class GpuMatcher final : public Matcher {
 public:
  GpuMatcher(const Lookup& lookup, Workers& workers) : Matcher(lookup), workers_(&workers) {
    gpu::use_card();
    std::vector<const std::uint8_t*> starts;
    for (const LiveSegment& part : lookup.parts())
      starts.push_back(forms_.emplace_back(part.segment->form<DeviceBytes>(part.values()))->data());
    job_ = slices::start_with_resident_b(search(), on_device_.emplace(lookup, starts).corpus(), workers);
  }

  Job& job() override { return *job_; }

  Steps load() override {
    for (const auto& form : forms_) co_await form->finish(*workers_);
  }

 private:
  Workers* workers_;
  std::vector<std::shared_ptr<DeviceBytes>> forms_;
  std::optional<JoinedParts> on_device_;
  std::unique_ptr<Job> job_;
};

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  if (lookup.question.measure == Measure::floats) {
    return Output::job_of(find_nearest, &lookup, make_gpu_bounder(lookup, context), context.workers);
  }
  if (lookup.question.measure == Measure::hamming || lookup.question.slices.seeded)
    return kLookupOperation.start_on_cpu(input, context);
  return Output::job_of(find_matching, &lookup, std::make_unique<GpuMatcher>(lookup, *context.workers),
                        context.workers);
}

}  // namespace minima::index
