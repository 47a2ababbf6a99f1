// The longest time for which large inputs of an awkward shape keep a cancel waiting. Timed cancels would seldom meet
// it.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/paths/builder.hpp"
#include "core/paths/operation.hpp"
#include "core/paths/question.hpp"
#include "core/slices/components.hpp"
#include "core/stopwatch.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "kernels/paths/operation.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

constexpr std::int64_t kAwkwardRows = 10'000'000;

struct Pauses {
  Stopwatch since;
  double longest_ms = 0;
};

Pauses& pauses() {
  static Pauses known;
  return known;
}

// Where a cancel would be noticed.
void note_pause() {
  pauses().longest_ms = std::max(pauses().longest_ms, pauses().since.elapsed_ms());
  pauses().since = Stopwatch();
}

std::size_t result_bytes(Job& job) {
  std::vector<std::uint8_t> out(ipc::kBatchBytes);
  std::size_t bytes = 0;
  for (StepResult step; !step.finished; note_pause()) {
    step = job.step(out);
    bytes += step.written_bytes;
  }
  return bytes;
}

void join_many_ids() {
  slices::Components components{Interrupts(note_pause)};
  for (std::int64_t i = 0; i < kAwkwardRows; ++i, note_pause()) components.add(2 * i, (2 * i) + 1);
  require(result_bytes(*std::move(components).finish()) == 2 * kAwkwardRows * sizeof(slices::GroupedId), "the groups");
}

void search_a_star(Device device) {
  paths::GraphBuilder builder{Interrupts(note_pause)};
  for (std::int64_t i = 1; i <= kAwkwardRows; ++i, note_pause()) {
    builder.add({.id = i, .source = 0, .target = i * 7'368'787 % 10'000'019, .cost = 1});
  }
  const paths::EdgeList edges = std::move(builder).finish();
  const paths::Start center{.id = 0, .ends = {}};
  InputBuffer buffer(note_pause);
  paths::Question{.options = {.goal = paths::Goal::trees}, .starts = {&center, 1}, .ends = {}, .graph = edges.view()}
      .write(buffer);
  const Input input = buffer.finish();

  engine::PooledWorkers workers(0);
  Context context{.workers = &workers};
  paths::kOperation.prepare(input, context).finish(note_pause);
  std::unique_ptr<Job> job;
  if constexpr (gpu::kBuiltWithCuda) {
    if (device == Device::gpu) job = paths::start_on_gpu(input, context);
  }
  if (!job) job = paths::kOperation.start_on_cpu(input, context);
  require(result_bytes(*job) == (kAwkwardRows + 1) * sizeof(paths::PathRecord), "the tree");
}

void add_pause_case(const std::string& name, const std::function<void()>& run) {
  const auto sample = std::make_shared<Sample>();
  const auto check = [=] {
    pauses() = {};
    run();
    sample->ms = pauses().longest_ms;
  };
  add_case({.name = name, .repetitions = 2, .check = check, .measure = [=] { return *sample; }});
}

}  // namespace

void add_longest_step_cases() {
  add_pause_case("engine/cpu/longest_step/components", join_many_ids);
  add_pause_case("engine/cpu/longest_step/star", [] { search_a_star(Device::cpu); });
  if (testing::has_gpu()) add_pause_case("engine/gpu/longest_step/star", [] { search_a_star(Device::gpu); });
}

}  // namespace minima::bench
