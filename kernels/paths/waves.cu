// The host's side of the near-far searches.
#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "core/paths/costs.hpp"
#include "core/paths/routers/label_router.hpp"
#include "core/residents.hpp"
#include "core/stepwise.hpp"
#include "kernels/paths/near_far.cuh"
#include "kernels/paths/operation.hpp"
#include "kernels/runtime.cuh"

namespace minima::paths {
namespace {

constexpr std::uint32_t kSearchesPerMultiprocessor = 4;
constexpr std::uint64_t kMostWaveBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kMostWaveTargets = 1 << 22;
constexpr double kDeltaTimesDegreeSquared = 96;
constexpr float kStepUs = 15'000;

constexpr std::uint64_t kSlotBytesPerVertex = sizeof(Label) + (kQueuesPerSlot * sizeof(Vertex));

struct DeviceGraph final : Resident {
  DeviceGraph(const Graph& graph, Direction direction)
      : Resident(gpu::place()),
        first_arcs(graph.along(direction).arcs->first),
        heads(graph.along(direction).arcs->heads),
        costs(heads.size()),
        host(graph),
        along(graph.along(direction)) {
    set_size(first_arcs.size_bytes() + heads.size_bytes() + (costs.size() * sizeof(double)));
  }

  Steps build(Workers& workers) override {
    constexpr std::size_t kCostsPerStep = std::size_t{4} << 20;
    co_await first_arcs.load(workers);
    co_await heads.load(workers);
    for (std::size_t done = 0; done < costs.size(); done += kCostsPerStep) {
      upload_costs(done, std::min(kCostsPerStep, costs.size() - done), workers);
      co_await next_step();
    }
    co_await find_hubs();
    host = {};
  }

  void upload_costs(std::size_t done, std::size_t count, Workers& workers) {
    gpu::upload_items(costs.data() + done, count, sizeof(double), workers, [&](std::size_t first, WritableBytes bytes) {
      along.costs->read(static_cast<Arc>(done + first), records_in<double>(bytes));
    });
  }

  Steps find_hubs() {
    return in_steps(along.arcs->state_count(), [this](std::size_t state) {
      has_hubs |= along.arcs->from(static_cast<State>(state)).size() >= kLeastHubDegree;
    });
  }

  gpu::Upload<Arc> first_arcs;
  gpu::Upload<State> heads;
  gpu::Buffer<double> costs;
  bool has_hubs = false;
  Graph host;  // `host` and `along` are needed only until the upload is done
  Digraph along;
};

// Finds the graph's GPU copy, or makes one. An index keeps its own while there is room. A stored graph's host copy
// costs more to rebuild, so the GPU's is cached only if both fit.
std::shared_ptr<DeviceGraph> device_graph(const Problem& problem, Residents* residents) {
  const Options& options = problem.options;
  const std::string& host_key = problem.graph.resident_key;
  if (residents == nullptr || host_key.empty())
    return std::make_shared<DeviceGraph>(problem.graph, problem.direction());
  const std::string key = host_key + (options.directed ? " directed" : " undirected") +
                          (options.inward ? " inward " : " outward ") + std::to_string(gpu::place().card) + " ";
  if (problem.graph.overlay)
    return residents->find_or_add<DeviceGraph>(key, Residents::Keeping::while_room, problem.graph, problem.direction());
  const auto host = residents->find<Resident>(host_key);
  const auto graph =
      residents->find_or_add<DeviceGraph>(key, Residents::Keeping::cached, problem.graph, problem.direction());
  if (!host || graph->size_bytes() + host->size_bytes() > residents->cache_capacity()) residents->erase_all(key);
  residents->trim_cache();
  return graph;
}

class Waves final : public Routing {
 public:
  Waves(const Problem& problem, const GpuTuning& tuning, Residents* residents)
      : problem_(&problem),
        tuning_(tuning),
        multiprocessors_(gpu::multiprocessors()),
        graph_(device_graph(problem, residents)),
        seeds_(problem.starts.accesses(problem.starts.all())),
        first_accesses_(problem.ends.lists(problem.ends.all()).first),
        target_accesses_(problem.ends.accesses(problem.ends.all())) {
    const std::uint64_t vertices = problem.state_count();
    const std::uint64_t affordable =
        std::min(kMostWaveBytes, gpu::free_bytes() / 2) / (kSlotBytesPerVertex * vertices + 1);
    const std::size_t slots =
        std::min({problem.searches.size(), std::size_t{tuning.most_searches}, std::max<std::size_t>(affordable, 1)});
    slots_ = gpu::Buffer<Slot>(slots);
    labels_ = gpu::Buffer<Label>(slots * vertices);
    queues_ = gpu::Buffer<Vertex>(slots * vertices * kQueuesPerSlot);
    if (problem.options.goal == Goal::costs) {
      std::uint64_t most = 0;
      for (const Search& search : problem.searches) most = std::max<std::uint64_t>(most, search.ends.size());
      costs_ = gpu::Buffer<double>(std::min(most * slots, std::max(most, kMostWaveTargets)));
    }
  }

  Steps prepare(std::size_t& ready) override {
    Workers this_thread;
    co_await graph_->finish(this_thread);
    co_await seeds_.load(this_thread);
    co_await first_accesses_.load(this_thread);
    co_await target_accesses_.load(this_thread);
    begin_wave();
    do {
      (tuning_.whole_gpu ? advance_with_whole_gpu : advance_with_blocks)(wave(), multiprocessors_);
      slots_.download(0, running_);
      co_await next_step();
    } while (!std::ranges::all_of(running_, &Slot::done));

    if (!host_costs_.empty()) {
      gather_target_costs(wave(), costs_.data());
      costs_.download(0, host_costs_);
    }
    ready += running_.size();
  }

  [[nodiscard]] std::unique_ptr<Router> make_router() const override { return std::make_unique<WaveRouter>(*this); }

 private:
  // Reads the results of the wave that has just ended.
  class WaveRouter final : public LabelRouter {
   public:
    explicit WaveRouter(const Waves& waves) : LabelRouter(*waves.problem_), waves_(&waves) {}

    Steps find_costs(std::size_t search, std::span<double> costs) override {
      const Slot& slot = waves_->running_[search - waves_->first_search_];
      std::ranges::copy(std::span(waves_->host_costs_).subspan(slot.first_cost, costs.size()), costs.begin());
      return {};
    }

    Steps find_labels(std::size_t search, std::span<const Label>& labels) override {
      if (labels_.view().empty()) labels_ = ZeroedArray<Label>(problem().state_count());
      const auto taken = waves_->seat_->take();  // this runs on a worker thread
      waves_->labels_.download((search - waves_->first_search_) * labels_.view().size(), labels_.view());
      labels = labels_.view();
      return {};
    }

   private:
    const Waves* waves_;
    ZeroedArray<Label> labels_;
  };

  // The remaining searches are split into waves of equal size, since a small last wave would take as long as a full
  // one.
  void begin_wave() {
    first_search_ += running_.size();
    running_.clear();
    const std::span<const Search> left = std::span(problem_->searches).subspan(first_search_);
    std::uint64_t cost_count = 0;
    for (const Search& search : left.first(divide_up(left.size(), divide_up(left.size(), slots_.size())))) {
      const std::uint64_t more = problem_->options.goal == Goal::costs ? search.ends.size() : 0;
      if (cost_count + more > costs_.size()) break;
      const std::span<const std::uint32_t> seeds = problem_->starts.lists(search.starts).first;
      running_.push_back({.seeds = {.begin = seeds.front(), .end = seeds.back()},
                          .targets = search.ends,
                          .first_cost = std::exchange(cost_count, cost_count + more)});
    }
    host_costs_.resize(cost_count);
    slots_.upload(0, running_);
    static_assert(kUnreached == 0);
    labels_.set_bytes(0, running_.size() * problem_->state_count(), 0);
  }

  [[nodiscard]] Wave wave() const {
    return {
        .first_arcs = graph_->first_arcs.data(),
        .heads = graph_->heads.data(),
        .costs = graph_->costs.data(),
        .vertex_count = problem_->state_count(),
        .arcs_per_vertex = static_cast<float>(graph_->heads.size()) / (static_cast<float>(problem_->state_count()) + 1),
        .has_hubs = graph_->has_hubs,
        .seeds = seeds_.data(),
        .first_accesses = first_accesses_.data(),
        .target_accesses = target_accesses_.data(),
        .has_targets = has_ends(problem_->options.goal),
        .max_cost = problem_->options.max_cost,
        .least_delta = tuning_.delta,
        .step_us = tuning_.step_us,
        .slots = slots_.data(),
        .slot_count = static_cast<std::uint32_t>(running_.size()),
        .labels = labels_.data(),
        .queues = queues_.data()};
  }

  const Problem* problem_;
  GpuTuning tuning_;
  gpu::Seat* seat_ = &gpu::Seat::current();
  std::uint32_t multiprocessors_;
  std::shared_ptr<DeviceGraph> graph_;
  gpu::Upload<Access> seeds_;
  gpu::Upload<std::uint32_t> first_accesses_;
  gpu::Upload<Access> target_accesses_;
  gpu::Buffer<Slot> slots_;
  gpu::Buffer<Label> labels_;
  gpu::Buffer<Vertex> queues_;
  gpu::Buffer<double> costs_;

  std::size_t first_search_ = 0;  // of this wave
  std::vector<Slot> running_;
  std::vector<double> host_costs_;
};

}  // namespace

// The delta is a multiple of the typical arc's cost. It is narrower at a high mean degree, where near vertices would
// improve each other more often and be expanded again.
GpuTuning tuning_for(const Problem& problem) {
  const Graph& graph = problem.graph;
  const GpuTimes times = gpu_times(graph, problem.searches.size());
  const bool whole_gpu = times.whole_gpu_ms < times.block_each_ms;
  const double degree = std::max(static_cast<double>(graph.network->open_arcs()) / (problem.state_count() + 1.0), 2.0);
  const double delta = graph.network->roads.typical_cost * kDeltaTimesDegreeSquared / (degree * degree);
  return {.most_searches = whole_gpu ? 1 : kSearchesPerMultiprocessor * gpu::multiprocessors(),
          .whole_gpu = whole_gpu,
          .delta = std::max(delta, std::numeric_limits<double>::min()),
          .step_us = kStepUs};
}

std::unique_ptr<Routing> route_in_waves(const Problem& problem, const GpuTuning& tuning, Residents* residents) {
  return std::make_unique<Waves>(problem, tuning, residents);
}

}  // namespace minima::paths
