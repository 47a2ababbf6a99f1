// The reductions beside the memory's own speed, and through SQL.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/reductions/operation.hpp"
#include "core/reductions/reference.hpp"
#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "kernels/reductions/operation.hpp"
#include "reductions_baselines.hpp"
#include "suite.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using reductions::Goal;
using reductions::Minimum;
using reductions::Reduction;

// Far more than any cache holds.
constexpr std::size_t kDataBytes = 800'000'000;
constexpr std::size_t kInPlaceBatchBytes = 64 << 10;

// Random elements. Only those of the latest type are kept.
Bytes data_of(Element element) {
  static std::vector<std::uint8_t> data;
  static Element held;
  if (data.empty() || held != element) {
    data.resize(kDataBytes);
    testing::Random random(1);
    with_type(element, [&]<class T>(T /*type*/) {
      for (T& value : records_in<T>(WritableBytes(data)))
        value = static_cast<T>((random.real() + 1) * (sizeof(T) == 1 ? 127 : 1e8));
    });
    held = element;
  }
  return data;
}

Reduction reduction_of(const reductions::Options& options) { return Reduction::of(options, data_of(options.element)); }

template <class T>
void check_job(Job& job, const Reduction& reduction) {
  const std::span<const T> data = records_in<T>(reduction.data);
  const auto [goal, element, width] = reduction.options;
  if (goal == Goal::minima) {
    const auto alike = [](Minimum<T> a, Minimum<T> b) { return a.value == b.value && a.position == b.position; };
    require(std::ranges::equal(testing::drain<Minimum<T>>(job), reductions::reference::minima(data, width), alike),
            "minima");
  } else {
    require(testing::drain<T>(job) == (goal == Goal::excess ? reductions::reference::excess(data, width)
                                                            : reductions::reference::broadcast(data, width)),
            "broadcast minima");
  }
}

void check_job(Job& job, const Reduction& reduction) {
  with_type(reduction.options.element, [&]<class T>(T /*type*/) { check_job<T>(job, reduction); });
}

Sample with_bytes(double ms) { return {.ms = ms, .counters = {{"bytes", kDataBytes}}}; }

void add_baseline(const std::string& name, int repetitions, const std::function<double()>& run) {
  add_case({.name = name, .repetitions = repetitions, .check = run, .measure = [run] { return with_bytes(run()); }});
}

std::string case_name(const char* device, const char* what, Element element, std::uint32_t width) {
  return fmt::format("reductions/{}/{}/{}/{}", device, what, name_of(element), width);
}

// The C library's widest vectors and nothing else: it looks for a byte that is not there.
double time_reading() {
  static const std::vector<std::uint8_t> ones(kDataBytes, 1);
  const Stopwatch watch;
  require(std::memchr(ones.data(), 0, ones.size()) == nullptr, "the bytes that were read");
  return watch.elapsed_ms();
}

void add_cpu_case(const reductions::Options& options) {
  add_case({.name = case_name("cpu", "minima", options.element, options.width),
            .repetitions = 9,
            .check = [=] { check_job(*start_on_this_thread(reduction_of(options)), reduction_of(options)); },
            .measure =
                [=] {
                  const std::unique_ptr<Job> job = start_on_this_thread(reduction_of(options));
                  std::vector<std::uint8_t> out(kInPlaceBatchBytes);
                  const double reading_ms = time_reading();
                  const Stopwatch watch;
                  while (!job->step(out).finished) {
                  }
                  Sample sample = with_bytes(watch.elapsed_ms());
                  sample.counters["reading_ms"] = reading_ms;
                  return sample;
                }});
}

void check_on_gpu(const Reduction& reduction) {
  if constexpr (gpu::kBuiltWithCuda) {
    InputBuffer input;
    input.add_value(reduction.options);
    input.add_array(reduction.data);
    Workers this_thread;
    check_job(*reductions::start_on_gpu(input.finish(), {.workers = &this_thread}), reduction);
  }
}

void add_gpu_case(const char* what, const reductions::Options& options) {
  if constexpr (gpu::kBuiltWithCuda) {
    add_case({.name = case_name("gpu", what, options.element, options.width),
              .repetitions = 3,
              .check = [=] { check_on_gpu(reduction_of(options)); },
              .measure = [=] { return with_bytes(time_reduction_kernels(reduction_of(options))); }});
  }
}

void add_gpu_float_cases(std::uint32_t width) {
  if constexpr (gpu::kBuiltWithCuda) {
    const Element element = Element::float32;
    add_gpu_case("broadcast", {Goal::broadcast, element, width});
    add_gpu_case("excess", {Goal::excess, element, width});
    add_baseline(case_name("gpu", "cub", element, width), 3,
                 [=] { return time_cub_minima(reduction_of({Goal::minima, element, width})); });
  }
}

}  // namespace

void add_reduction_suite(Device device) {
  constexpr std::uint32_t kFloats = 40'000'000;  // three times an H100's cache
  const reductions::Options options{Goal::minima, Element::float32, 80};
  const auto floats = std::make_shared<std::vector<float>>();
  const auto reduction = [=] { return Reduction::of(options, bytes_of<float>(*floats)); };
  const auto check = [=] {
    testing::Random random(1);
    std::generate_n(std::back_inserter(*floats), kFloats, [&] { return random.real(); });
    if (device == Device::cpu) check_job(*start_on_this_thread(reduction()), reduction());
    if (device == Device::gpu) check_on_gpu(reduction());
  };
  add_suite_case(device, "reductions", check, [=] {
    if constexpr (gpu::kBuiltWithCuda) {
      if (device == Device::gpu) return Sample{.ms = time_reduction_kernels(reduction())};
    }
    return time_of([&] { testing::drain<Minimum<float>>(*start_on_this_thread(reduction())); });
  });
}

void add_reduction_kernel_cases() {
  if constexpr (gpu::kBuiltWithCuda) {
    if (testing::has_gpu())
      add_baseline("reductions/gpu/copy", 3, [] { return time_device_copy(data_of(Element::float32)); });
  }
  for (const Element element : {Element::float32, Element::float64, Element::int32, Element::uint8}) {
    for (const std::uint32_t width : {10U, 80U, 512U, 65'536U}) {
      add_cpu_case({Goal::minima, element, width});
      if (!testing::has_gpu()) continue;
      add_gpu_case("minima", {Goal::minima, element, width});
      if (element == Element::float32) add_gpu_float_cases(width);
    }
  }
}

// 100 MB of float32, stored without compression, in which the least element of each segment of 512 is its number.
void add_reduction_sql_cases() {
  for (const std::string device : {"auto", "cpu", "gpu"}) {
    if (device == "gpu" && !testing::has_gpu()) continue;
    const auto session = std::make_shared<testing::Session>();
    const std::string sql = "SELECT sum(minimum) FROM matrix, minima.segment_min(data, 512)";
    add_case({.name = "reductions/sql/" + device,
              .repetitions = 15,
              .check =
                  [=] {
                    session->run(
                        "CREATE TEMP TABLE matrix (data bytea); ALTER TABLE matrix ALTER data SET STORAGE external; "
                        "INSERT INTO matrix SELECT string_agg(minima.pack(array_fill(1e9::float8, ARRAY[511]) || "
                        "i::float8), '') "
                        "FROM generate_series(1, 50000) AS i; SET minima.device = " +
                        device);
                    require(session->value(sql) == "1250025000", "the sum of the minima");
                  },
              .measure =
                  [=] {
                    const Stopwatch watch;
                    session->run(sql);
                    return Sample{.ms = watch.elapsed_ms()};
                  }});
  }
}

}  // namespace minima::bench
