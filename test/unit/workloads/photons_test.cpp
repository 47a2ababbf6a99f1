// What a photon's result may and may not depend on. sql/photons.sql tests the physics.
#include "support/workloads.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

class Photons : public OnRunner {
 protected:
  std::vector<float> trace(const photons::Scene& scene) {
    return records_of<float>(*start_workload(scene, GetParam().device, workers()));
  }
};

// Both devices draw the same numbers, so their photons part only where rounding tips a decision.
TEST_P(Photons, AgreeWithOneThreadAndRepeatForASeed) {
  photons::Scene scene = cube60(3000);
  scene.seed = 0x123456789;
  scene.source_radius = 2;
  scene.max_path = 30;
  scene.shapes[scene.shape_count++] = {.solid = {photons::Form::sphere, {29, 29, 4}, {}, 3},
                                       .free_path = 2,
                                       .n = 1.4F,
                                       .phase = photons::Phase::rayleigh};
  Workers this_thread;
  const std::vector<float> expected = drain<float>(*start_workload(scene, Device::cpu, this_thread));
  set_batch_records(1001);
  const std::vector<float> found = trace(scene);
  ASSERT_EQ(found.size(), 3000 * record_floats(scene));
  std::size_t apart = 0;
  for (std::size_t i = 0; i < found.size(); ++i) apart += std::abs(found[i] - expected[i]) <= 0.01F ? 0U : 1U;
  EXPECT_LE(apart, on_gpu() ? found.size() / 20 : 0);

  scene.photons = 5000;
  EXPECT_TRUE(std::ranges::equal(std::span<const float>(trace(scene)).first(found.size()), found));
  ++scene.seed;
  EXPECT_FALSE(std::ranges::equal(std::span<const float>(trace(scene)).first(found.size()), found));
}

// Its weights have a standard deviation under 0.3, which leaves 0.1 points over 3 standard errors.
TEST_P(Photons, ThePublishedLargeCube) {
  const photons::Scene scene = cube60(on_gpu() ? 10'000'000 : 800'000);
  EXPECT_NEAR(absorbed_share(scene, trace(scene)), 0.1769, 0.001);
}

TEST_P(Photons, OutliveManySteps) {
  photons::Scene scene = cube60(3);
  scene.source = {30, 30, 30};
  scene.shapes[0].free_path = 1e-3;
  scene.max_path = 200;
  const std::vector<float> found = trace(scene);
  for (std::size_t at = 0; at < std::size_t{3} * record_floats(scene); at += record_floats(scene)) {
    EXPECT_EQ(found.at(at + photons::kTimedOut), 1);
    EXPECT_EQ(found.at(at + photons::kPaths), 200);
  }
}

INSTANTIATE_ON_RUNNERS(Photons, fastest_runners());

}  // namespace
}  // namespace minima::testing
