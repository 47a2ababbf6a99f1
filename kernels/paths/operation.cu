#include "kernels/paths/operation.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "core/paths/costs.hpp"
#include "core/paths/job.hpp"
#include "core/residents.hpp"
#include "kernels/paths/near_far.cuh"
#include "kernels/runtime.cuh"

namespace minima::paths {
namespace {

constexpr std::uint32_t kSearchesPerMultiprocessor = 4;
constexpr std::uint64_t kMostWaveBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kMostWaveTargets = 1 << 22;
constexpr double kBandTimesDegreeSquared = 96;
constexpr float kStepUs = 15'000;

constexpr std::uint64_t kSlotBytesPerVertex = sizeof(Label) + (kQueuesPerSlot * sizeof(Vertex));

struct DeviceGraph final : Resident {
  explicit DeviceGraph(std::shared_ptr<const Graph> graph)
      : Resident(Device::gpu),
        first_arcs(graph->first_arcs),
        heads(graph->heads),
        costs(graph->costs),
        host(std::move(graph)) {
    set_size(first_arcs.size_bytes() + heads.size_bytes() + costs.size_bytes());
  }

  Steps build(Workers& workers) override {
    while (first_arcs.load_more(workers) || heads.load_more(workers) || costs.load_more(workers)) co_await next_step();
    host.reset();
  }

  gpu::Upload<std::uint64_t> first_arcs;
  gpu::Upload<Vertex> heads;
  gpu::Upload<double> costs;
  std::shared_ptr<const Graph> host;  // until it is built
};

// The host's copy is the dearer to make again, so this one must not push it out of the cache.
std::shared_ptr<DeviceGraph> device_graph(const Problem& problem, Residents* residents) {
  if (residents == nullptr || !problem.options.digest) return std::make_shared<DeviceGraph>(problem.graph);
  const std::string key = resident_key(*problem.options.digest, problem.options.directed, Device::gpu);
  const auto graph = residents->find_or_add<DeviceGraph>(key, Residents::Keeping::cached, problem.graph);
  if (graph->size_bytes() + problem.graph->size_bytes() > residents->cache_capacity()) residents->erase_all(key);
  residents->trim_cache();
  return graph;
}

class GpuWaves final : public Waves {
 public:
  GpuWaves(const Problem& problem, const GpuTuning& tuning, Residents* residents)
      : problem_(&problem),
        tuning_(tuning),
        multiprocessors_(gpu::use_card()),
        seeds_(problem.seeds),
        targets_(problem.targets) {
    // The kernel counts arcs in 32 bits. More would take 50 GB.
    if (problem.graph->heads.size() > std::numeric_limits<std::uint32_t>::max() - gpu::kWarpLanes)
      throw gpu::out_of_memory();
    graph_ = device_graph(problem, residents);

    const std::uint64_t vertices = problem.graph->vertex_count();
    const std::uint64_t affordable =
        std::min(kMostWaveBytes, gpu::free_bytes() / 2) / (kSlotBytesPerVertex * vertices + 1);
    const std::size_t slots =
        std::min({problem.searches.size(), std::size_t{tuning.most_searches}, std::max<std::size_t>(affordable, 1)});
    slots_ = gpu::Buffer<Slot>(slots);
    labels_ = gpu::Buffer<Label>(slots * vertices);
    queues_ = gpu::Buffer<Vertex>(slots * vertices * kQueuesPerSlot);
    if (problem.options.goal == Goal::costs) {
      std::uint64_t most = 0;
      for (const Search& search : problem.searches) most = std::max(most, search.target_count);
      costs_ = gpu::Buffer<double>(std::min(most * slots, std::max(most, kMostWaveTargets)));
    }
  }

  std::size_t advance() override {
    if (load_more()) return first_search_;
    if (is_done()) begin_wave();

    (tuning_.whole_gpu ? advance_with_whole_gpu : advance_with_blocks)(wave(), multiprocessors_);
    slots_.download(0, running_);
    if (!is_done()) return first_search_;

    if (!host_costs_.empty()) {
      gather_target_costs(wave(), costs_.data());
      costs_.download(0, host_costs_);
    }
    return first_search_ + running_.size();
  }

  [[nodiscard]] std::span<const double> target_costs(std::size_t search) const override {
    const Slot& slot = running_[search - first_search_];
    return std::span(host_costs_).subspan(slot.first_cost, slot.search.target_count);
  }

  void read_labels(std::size_t search, std::span<Label> labels) const override {
    gpu::use_card();
    labels_.download((search - first_search_) * labels.size(), labels);
  }

 private:
  [[nodiscard]] bool is_done() const { return std::ranges::all_of(running_, &Slot::done); }

  bool load_more() {
    Workers this_thread;
    return graph_->build_more(this_thread) || seeds_.load_more() || targets_.load_more();
  }

  // Waves are of equal size, since a small last one would take as long as a full one.
  void begin_wave() {
    first_search_ += running_.size();
    running_.clear();
    const std::span<const Search> left = std::span(problem_->searches).subspan(first_search_);
    std::uint64_t cost_count = 0;
    for (const Search& search : left.first(divide_up(left.size(), divide_up(left.size(), slots_.size())))) {
      const std::uint64_t more = problem_->options.goal == Goal::costs ? search.target_count : 0;
      if (cost_count + more > costs_.size()) break;
      running_.push_back({.search = search, .first_cost = std::exchange(cost_count, cost_count + more)});
    }
    host_costs_.resize(cost_count);
    slots_.upload(0, running_);
    static_assert(kUnreached == 0);
    labels_.set_bytes(0, running_.size() * problem_->graph->vertex_count(), 0);
  }

  [[nodiscard]] Wave wave() const {
    const Graph& host = *problem_->graph;
    return {.first_arcs = graph_->first_arcs.data(),
            .heads = graph_->heads.data(),
            .costs = graph_->costs.data(),
            .vertex_count = host.vertex_count(),
            .arcs_per_vertex = static_cast<float>(host.heads.size()) / static_cast<float>(host.vertex_count()),
            .seeds = seeds_.data(),
            .targets = targets_.data(),
            .max_cost = problem_->options.max_cost,
            .least_band = tuning_.band,
            .step_us = tuning_.step_us,
            .slots = slots_.data(),
            .slot_count = static_cast<std::uint32_t>(running_.size()),
            .labels = labels_.data(),
            .queues = queues_.data()};
  }

  const Problem* problem_;
  GpuTuning tuning_;
  std::uint32_t multiprocessors_;
  std::shared_ptr<DeviceGraph> graph_;
  gpu::Upload<Vertex> seeds_;
  gpu::Upload<Vertex> targets_;
  gpu::Buffer<Slot> slots_;
  gpu::Buffer<Label> labels_;
  gpu::Buffer<Vertex> queues_;
  gpu::Buffer<double> costs_;

  std::size_t first_search_ = 0;  // of this wave
  std::vector<Slot> running_;
  std::vector<double> host_costs_;
};

}  // namespace

// The band is some typical arcs wide, and narrower where vertices have many arcs to improve each other by.
GpuTuning tuning_for(const Problem& problem) {
  const Graph& graph = *problem.graph;
  const GpuTimes times = gpu_times(graph, problem.searches.size());
  const bool whole_gpu = times.whole_gpu_ms < times.block_each_ms;
  const double degree = std::max(static_cast<double>(graph.heads.size()) / (graph.vertex_count() + 1.0), 2.0);
  const double band = graph.typical_cost * kBandTimesDegreeSquared / (degree * degree);
  return {.most_searches = whole_gpu ? 1 : kSearchesPerMultiprocessor * gpu::use_card(),
          .whole_gpu = whole_gpu,
          .band = std::max(band, std::numeric_limits<double>::min()),
          .step_us = kStepUs};
}

std::unique_ptr<Waves> make_gpu_waves(const Problem& problem, const GpuTuning& tuning, Residents* residents) {
  return std::make_unique<GpuWaves>(problem, tuning, residents);
}

std::unique_ptr<Job> start_on_gpu(Input /*input*/, const Context& context) {
  const Problem& problem = problem_in(context);
  return start_job(problem, *context.workers, make_gpu_waves(problem, tuning_for(problem), context.residents));
}

}  // namespace minima::paths
