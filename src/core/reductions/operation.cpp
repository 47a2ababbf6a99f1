#include "core/reductions/operation.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/range.hpp"
#include "core/reductions/minimum.hpp"
#include "core/reductions/simd.hpp"

namespace minima::reductions {
namespace {

// How much data one step takes. That much stays in the L2 cache between finding its minima and writing them out.
constexpr std::uint32_t kStepBytes = 256 << 10;

template <class T>
class Segments {
 public:
  explicit Segments(const Reduction& reduction) : reduction_(reduction), width_(reduction.options.width) {}

  // As many segments as fit one step, and at least one.
  [[nodiscard]] std::uint32_t per_step() const { return std::max(kStep / width_, 1U); }

  // Finds the minima of the segments from number `first` on. There must be no more than per_step().
  [[nodiscard]] Steps find(std::uint32_t first, std::span<Minimum<T>> minima) const {
    const Range all = elements(first, minima.size());
    find_minima(kElementOf<T>, bytes(all.piece(all.begin, kStep)), width_, minima.data());
    for (std::uint32_t next = all.begin + kStep; next < all.end; next += kStep) {
      co_await next_step();
      Minimum<T> least{};
      find_minima(kElementOf<T>, bytes(all.piece(next, kStep)), width_, &least);
      least.position += next - all.begin;
      minima[0] = first_minimum(minima[0], least);
    }
  }

  // Outputs a value for each element of the segments from `first` on: its segment's minimum, or its excess over that.
  Steps spread(std::uint32_t first, std::span<const Minimum<T>> minima, Output& output) const {
    const Range all = elements(first, minima.size());
    return output.deliver<T>(all.size(), [this, all, minima](std::size_t done, std::span<T> out) {
      // A batch may begin inside a segment.
      const std::size_t head = std::min<std::size_t>(round_up<std::size_t>(done, width_) - done, out.size());
      spread_run(all.begin + done, minima.subspan(done / width_), out.first(head));
      spread_run(all.begin + done + head, minima.subspan(divide_up<std::size_t>(done, width_)), out.subspan(head));
    });
  }

 private:
  static constexpr std::uint32_t kStep = kStepBytes / sizeof(T);

  [[nodiscard]] Range elements(std::uint32_t first, std::size_t segments) const {
    return Range{.begin = 0, .end = reduction_.count}.piece(first * width_,
                                                            static_cast<std::uint32_t>(segments) * width_);
  }

  [[nodiscard]] Bytes bytes(Range range) const {
    return reduction_.data.subspan(range.begin * sizeof(T), range.size() * sizeof(T));
  }

  void spread_run(std::size_t start, std::span<const Minimum<T>> minima, std::span<T> out) const {
    const Bytes data = reduction_.data.subspan(start * sizeof(T), out.size_bytes());
    if (spread_minima(kElementOf<T>, data, width_, minima.data(), reduction_.options.goal == Goal::excess,
                      reinterpret_cast<std::uint8_t*>(out.data()))) {
      return;
    }
    std::size_t i = 0;
    while (!excess_overflows(element_at<T>(data.data(), i), minima[i / width_].value)) ++i;
    throw excess_overflow(reduction_, static_cast<std::uint32_t>(start + i));
  }

  Reduction reduction_;
  std::uint32_t width_;
};

template <class T>
Steps reduce_segments(Output& output, Reduction reduction) {
  const Segments<T> segments(reduction);
  const std::uint32_t count = reduction.segments();
  output.expect_work(count);
  std::vector<Minimum<T>> minima;
  for (std::uint32_t first = 0; first < count; first += segments.per_step()) {
    minima.resize(std::min(segments.per_step(), count - first));
    co_await segments.find(first, minima);
    output.count_work(static_cast<double>(minima.size()));
    if (reduction.options.goal == Goal::minima) {
      co_await output.deliver<Minimum<T>>(minima);
    } else {
      co_await segments.spread(first, minima, output);
    }
  }
}

template <class T>
Steps reduce_columns(Output& output, Reduction reduction) {
  const std::size_t row_bytes = std::size_t{reduction.options.width} * sizeof(T);
  return output.deliver<T>(
      std::min(reduction.options.width, reduction.count), [=](std::size_t first, std::span<T> out) {
        const WritableBytes least(reinterpret_cast<std::uint8_t*>(out.data()), out.size_bytes());
        std::ranges::copy(reduction.data.subspan(first * sizeof(T), least.size()), least.begin());
        for (std::size_t start = first * sizeof(T); start < reduction.data.size(); start += row_bytes) {
          lower_elements(kElementOf<T>, least, &reduction.data[start]);
        }
      });
}

// One thread reduces faster than the data could be copied anywhere.
Cost estimate_cost(Input input, const Context& /*context*/) {
  const auto size_bytes = static_cast<double>(Reduction::read(input).data.size());
  return {.cpu_ms = size_bytes / machine::kReductionBytesPerThreadMs,
          .gpu_ms = size_bytes / machine::kUploadBytesPerMs};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& /*context*/) {
  return start_on_this_thread(Reduction::read(input));
}

}  // namespace

constinit const Operation kOperation{.name = "reductions", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

std::unique_ptr<Job> start_on_this_thread(const Reduction& reduction) {
  return with_type(reduction.options.element, [&]<class T>(T /*type*/) {
    return Job::of(reduction.options.goal == Goal::columns ? reduce_columns<T> : reduce_segments<T>, reduction);
  });
}

}  // namespace minima::reductions
