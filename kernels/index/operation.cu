#include "kernels/index/operation.hpp"

#include <vector>

#include "core/index/batch.hpp"
#include "core/index/matching.hpp"
#include "core/index/nearest.hpp"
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
      : Resident(gpu::place()), owner_(values.owner), bytes_(values.corpus.bytes, slices::kPaddingBytes) {
    set_size(bytes_.size_bytes());
    gpu::wait_for_kernels();  // for the padding
  }

  [[nodiscard]] Bytes on_device() const { return {bytes_.data(), bytes_.size()}; }

 private:
  // One step, which waits for its own upload, since the next might be taken from the other lane.
  Steps build(Workers& workers) override {
    bytes_.load(workers).finish();
    gpu::wait_for_kernels();
    return {};
  }

  std::shared_ptr<const void> owner_;
  gpu::Upload<std::uint8_t> bytes_;
};

// The lookups that share a search cannot each choose their device anew, so the CPU takes one that has no room here.
StartedSearch start_search_on_gpu(const Version& version, const slices::Search& search, Workers& workers) try {
  StartedSearch started;
  std::vector<Bytes> copies;
  for (const LiveSegment& segment : version.segments) {
    const auto form = segment.shared->form<DeviceBytes>(segment.values());
    started.forms.push_back(form);
    copies.push_back(form->on_device());
  }
  const gpu::Pooling scratch;
  started.job = slices::start_with_resident_b(search, copies, workers);
  return started;
} catch (const Error& error) {
  if (error.failure() != Failure::out_of_memory) throw;
  return start_search_on_cpu(version, search, workers);
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  if (lookup.question.measure == Measure::floats) {
    const auto start = [make_bounder = prepare_gpu_bounders(lookup, context)](const Lookup& own, Workers* workers) {
      return Job::of(find_nearest, &own, make_bounder(own, workers), workers);
    };
    return start_lookups(lookup, start, context.workers);
  }
  if (lookup.question.measure == Measure::hamming || lookup.question.slices.seeded)
    return kLookupOperation.start_on_cpu(input, context);
  if (is_brief(lookup, Device::gpu)) gpu::Seat::current().move_to(gpu::Lane::brief);
  const auto start = [](const Lookup& own, Workers* workers) {
    return Job::of(find_matching, own, Device::gpu, start_search_on_gpu, workers);
  };
  return start_lookups(lookup, start, context.workers);
}

std::unique_ptr<Job> update_on_gpu(Input /*input*/, const Context& context) {
  return finish_update(context, keep_device_codes);
}

}  // namespace minima::index
