#include "kernels/index/operation.hpp"

#include <vector>

#include "core/index/matching.hpp"
#include "core/index/operations.hpp"
#include "core/index/update.hpp"
#include "kernels/index/bounder.cuh"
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

  [[nodiscard]] Bytes on_device() const { return {bytes_.data(), bytes_.size()}; }

 private:
  Steps build(Workers& workers) override { return bytes_.load(workers); }

  std::shared_ptr<const void> owner_;
  gpu::Upload<std::uint8_t> bytes_;
};

std::unique_ptr<Matcher> make_gpu_matcher(const Lookup& lookup, Workers& workers) {
  auto matcher = std::make_unique<Matcher>(lookup);
  std::vector<Bytes> copies;
  for (const LiveSegment& segment : lookup.segments()) {
    const auto form = segment.shared->form<DeviceBytes>(segment.values());
    matcher->forms.push_back(form);
    copies.push_back(form->on_device());
  }
  matcher->job = slices::start_with_resident_b(matcher->search, copies, workers);
  return matcher;
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  if (lookup.question.measure == Measure::floats) {
    return Job::of(find_nearest, &lookup, make_gpu_bounder(lookup, context), context.workers);
  }
  if (lookup.question.measure == Measure::hamming || lookup.question.slices.seeded)
    return kLookupOperation.start_on_cpu(input, context);
  return Job::of(find_matching, &lookup, make_gpu_matcher(lookup, *context.workers), context.workers);
}

std::unique_ptr<Job> update_on_gpu(Input /*input*/, const Context& context) {
  return finish_update(context, keep_device_codes);
}

}  // namespace minima::index
