#include "kernels/reductions/operation.hpp"

#include <span>

#include "core/output.hpp"
#include "core/reductions/operation.hpp"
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

// Only `minima.device = gpu` leads here, so no fallback needs to hear of a full card before the job starts.
template <class T>
Steps reduce(Output& output, Reduction reduction) {
  if (reduction.count == 0) co_return;
  const Options& options = reduction.options;
  gpu::Upload<T> data(records_in<T>(reduction.data), kPaddingBytes / sizeof(T));
  while (data.load_more()) co_await next_step();

  if (options.goal == Goal::columns) {
    reduce_columns(data.buffer().data(), reduction.count, options.width);
    co_await deliver(output, data.buffer(), options.width);
    co_return;
  }
  SegmentReducer<T> reducer(options, data.data(), reduction.count);
  reducer.run();
  if (const std::uint32_t index = reducer.first_overflow(); index != reducer.kNoOverflow) {
    throw excess_overflow(reduction, index);
  }
  if (options.goal == Goal::minima) {
    co_await deliver(output, reducer.minima(), reduction.segments());
  } else {
    co_await deliver(output, reducer.elements(), reduction.count);
  }
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  gpu::use_card();
  const Reduction reduction = Reduction::read(input);
  return with_type(reduction.options.element,
                   [&]<class T>(T /*type*/) { return Output::job_of(reduce<T>, reduction); });
}

}  // namespace minima::reductions
