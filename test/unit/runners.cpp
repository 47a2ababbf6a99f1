#include "unit/runners.hpp"

#include <hwy/highway.h>

#include "support/without_gpu.hpp"

namespace minima::testing {

std::vector<Runner> fastest_runners() {
  return {{.name = "cpu_threads", .device = Device::cpu, .simd_target = 0, .threads = 0},
          {.name = "gpu", .device = Device::gpu, .simd_target = 0, .threads = 1}};
}

std::vector<Runner> all_runners() {
  std::vector<Runner> runners = fastest_runners();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    runners.push_back({.name = std::string("cpu_") + hwy::TargetName(target),
                       .device = Device::cpu,
                       .simd_target = target,
                       .threads = 1});
  }
  return runners;
}

void OnRunner::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().simd_target);
  if (on_gpu() && !has_gpu()) END_WITHOUT_GPU(find_cards().front().detail);
}

void OnRunner::set_cards(std::uint32_t count) {
  cards_.clear();
  while (cards_.size() < count) {
    cards_.push_back(on_gpu() ? gpu::at(test_card()) : [](const std::function<void()>& work) { work(); });
  }
}

void OnRunner::TearDown() { hwy::SetSupportedTargetsForTest(0); }

}  // namespace minima::testing
