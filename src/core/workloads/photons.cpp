#include "core/workloads/photons.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/workloads/pace.hpp"

namespace minima::photons {
namespace {

// The same numbers as cuRAND's.
struct HostRandom {
  Draw operator()(std::uint64_t seed, std::uint64_t photon, std::uint64_t event) const {
    const auto low = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
    const auto drawn = philox4x32_R(10, {{low(event), low(event >> 32), low(photon), low(photon >> 32)}},
                                    {{low(seed), low(seed >> 32)}});
    return {drawn[0], drawn[1], drawn[2], drawn[3]};
  }
};

Steps trace(Output& output, std::uint64_t photons, std::uint32_t floats, std::unique_ptr<Tracer> tracer) {
  constexpr std::uint32_t kFirstEvents = 256;
  constexpr std::uint32_t kMostEvents = 1 << 16;
  const auto read = [&](std::size_t first, std::span<float> some) { tracer->read(first, some); };
  output.expect_work(static_cast<double>(photons));
  std::uint32_t size = tracer->least_batch();
  for (std::uint64_t done = 0; done < photons; size = std::min(size * 8, tracer->most_batch())) {
    const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, photons - done));
    tracer->begin(done, count);
    Pace pace(kFirstEvents, kMostEvents);  // new for each batch, since a batch's last steps are short
    for (bool more = true; more;) {
      pace.run(kMostEvents, [&](std::uint32_t events) { more = tracer->advance(events); });
      co_await next_step();
    }
    done += count;
    output.count_work(count);
    co_await output.deliver<float>(std::size_t{count} * floats, read);
  }
}

class CpuTracer final : public Tracer {
 public:
  CpuTracer(const Scene& scene, Workers& workers)
      : scene_(scene), workers_(&workers), lanes_(workers.count()), paths_(workers.count()) {}

  [[nodiscard]] std::uint32_t least_batch() const override { return 16 * workers_->count(); }
  [[nodiscard]] std::uint32_t most_batch() const override { return 4096 * workers_->count(); }

  void begin(std::uint64_t first, std::uint32_t count) override {
    records_.resize(std::size_t{count} * record_floats(scene_));
    batch_ = {.first = first, .count = count, .records = records_.data()};
    claimed_ = 0;
  }

  bool advance(std::uint32_t events) override {
    std::atomic<bool> more = false;
    const auto claim = [this] { return claimed_ < batch_.count ? claimed_++ : batch_.count; };
    workers_->run(lanes_.size(), [&](std::size_t task) {
      Lane lane = lanes_[task];  // a local copy avoids false sharing
      if (follow(scene_, batch_, lane, paths_[task].data(), events, HostRandom(), claim)) more = true;
      lanes_[task] = lane;
    });
    return more;
  }

  void read(std::size_t first, std::span<float> floats) override {
    std::ranges::copy(std::span(records_).subspan(first, floats.size()), floats.begin());
  }

 private:
  Scene scene_;
  Workers* workers_;
  std::vector<Lane> lanes_;
  std::vector<std::array<double, kMostShapes>> paths_;
  std::vector<float> records_;
  Batch batch_;
  std::atomic<std::uint32_t> claimed_ = 0;
};

// A photon's lifetime cannot be predicted, so this assumes a hundred events each.
Cost estimate_cost(Input input, const Context& context) {
  const double events = 100 * static_cast<double>(input.next_value<Scene>().photons);
  return {.cpu_ms = machine::kPhotonEvent.on_cpu(events, context.workers->count()),
          .gpu_ms = machine::kPhotonEvent.on_gpu(events)};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  const auto scene = input.next_value<Scene>();
  return start_job(scene, std::make_unique<CpuTracer>(scene, *context.workers));
}

}  // namespace

constinit const Operation kOperation{.name = "photons", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

std::unique_ptr<Job> start_job(const Scene& scene, std::unique_ptr<Tracer> tracer) {
  return Job::of(trace, scene.photons, record_floats(scene), std::move(tracer));
}

Vector start_of(const Scene& scene, std::uint64_t photon) { return start_of(scene, photon, HostRandom()); }

}  // namespace minima::photons
