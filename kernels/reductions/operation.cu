#include "kernels/reductions/operation.hpp"

#include <algorithm>
#include <span>

#include "core/job.hpp"
#include "kernels/reductions/columns.cuh"
#include "kernels/reductions/segments.cuh"
#include "kernels/runtime.cuh"

namespace minima::reductions {
namespace {

template <class Record>
Steps deliver(Output& output, const gpu::Buffer<Record>& records, std::size_t count) {
  return output.deliver<Record>(count,
                                [&records](std::size_t first, std::span<Record> out) { records.download(first, out); });
}

template <class T>
Steps reduce_all_columns(Output& output, Reduction reduction, Workers* workers) {
  if (reduction.count == 0) co_return;
  gpu::Upload<T> data(records_in<T>(reduction.data), kPaddingBytes / sizeof(T));
  co_await data.load(*workers);
  reduce_columns(data.buffer().data(), reduction.count, reduction.options.width);
  co_await deliver(output, data.buffer(), reduction.options.width);
}

// Uploads and reduces the data in batches. Each is as many whole segments as fit, with their results, in half of the
// free memory.
template <class T>
Steps reduce_segments(Output& output, Reduction reduction, Workers* workers) {
  const Options& options = reduction.options;
  const std::uint64_t segment_bytes = (std::uint64_t{2} * options.width * sizeof(T)) + sizeof(Minimum<T>);
  const std::uint64_t per_batch = std::max<std::uint64_t>(gpu::free_bytes() / 2 / segment_bytes, 1) * options.width;
  output.expect_work(reduction.segments());
  for (std::uint64_t first = 0; first < reduction.count; first += per_batch) {
    const auto count = static_cast<std::uint32_t>(std::min(per_batch, reduction.count - first));
    gpu::Upload<T> data(records_in<T>(reduction.data).subspan(first, count), kPaddingBytes / sizeof(T));
    co_await data.load(*workers);

    SegmentReducer<T> reducer(options, data.data(), count);
    reducer.run();
    if (const std::uint32_t index = reducer.first_overflow(); index != reducer.kNoOverflow) {
      throw excess_overflow(reduction, static_cast<std::uint32_t>(first + index));
    }
    const std::uint32_t segments = divide_up(count, options.width);
    if (options.goal == Goal::minima) {
      const auto read = [&](std::size_t from, std::span<Minimum<T>> minima) { reducer.read_minima(from, minima); };
      co_await output.deliver<Minimum<T>>(segments, read);
    } else {
      co_await deliver(output, reducer.elements(), count);
    }
    output.count_work(segments);
  }
}

}  // namespace

// Only `minima.device = gpu` leads here, and that never falls back to the CPU. So the job may allocate after it has
// started, when it is too late for a full card to cause a fallback.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context) {
  const Reduction reduction = Reduction::read(input);
  return with_type(reduction.options.element, [&]<class T>(T /*type*/) {
    return Job::of(reduction.options.goal == Goal::columns ? reduce_all_columns<T> : reduce_segments<T>, reduction,
                   context.workers);
  });
}

}  // namespace minima::reductions
