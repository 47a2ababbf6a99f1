#include "core/paths/operation.hpp"

#include <algorithm>
#include <cmath>

#include "core/paths/costs.hpp"
#include "core/paths/dijkstra.hpp"
#include "core/paths/job.hpp"
#include "core/paths/problem.hpp"
#include "core/steps.hpp"

namespace minima::paths {
namespace {

constexpr double kGpuSetupMs = 1;

// Preparing a smaller stored graph again takes less time than asking the engine, which has it cached.
constexpr std::uint64_t kCachedFromEdges = 2000;

// A search that ends within this many arcs is over before the GPU would have begun.
constexpr std::uint64_t kPilotArcs = 10'000;
constexpr std::size_t kPilots = 3;

// Near ends or a small max_cost keep searches short on any graph, which only trying a few shows.
bool searches_are_short(const Problem& problem) {
  Dijkstra pilot(problem);
  const std::size_t count = problem.searches.size();
  for (std::size_t search = 0; search < count; search += divide_up(count, kPilots)) {
    pilot.start(problem.searches[search]);
    if (pilot.advance(kPilotArcs)) return false;
  }
  return true;
}

Cost estimate_prepared(const Problem& problem, const Context& context) {
  const Graph& graph = *problem.graph;
  const auto searches = static_cast<double>(problem.searches.size());
  const auto vertices = static_cast<double>(graph.vertex_count());
  const auto arcs = static_cast<double>(graph.heads.size());
  const double in_turn = std::ceil(searches / context.workers->count());
  const auto [block_each_ms, whole_gpu_ms] = gpu_times(graph, problem.searches.size());

  Cost cost{.cpu_ms = in_turn * dijkstra_ms(vertices, arcs),
            .gpu_ms = kGpuSetupMs + std::min(block_each_ms, whole_gpu_ms)};
  if (problem.options.goal != Goal::costs) cost.gpu_ms += copying_ms(searches * vertices * sizeof(Label));
  // A stored graph is copied to the GPU once for all calls.
  if (!problem.options.digest) cost.gpu_ms += copying_ms(arcs * (sizeof(Vertex) + sizeof(double)));
  if (cost.gpu_ms < cost.cpu_ms && searches_are_short(problem)) cost.cpu_ms = 0;
  return cost;
}

Cost estimate_cost(Input input, const Context& context) {
  if (context.prepared) return estimate_prepared(problem_in(context), context);
  const Question question = Question::read(input);
  const Options& options = question.options;
  if (options.digest && options.edge_count >= kCachedFromEdges) return {.cpu_ms = kInfinity, .gpu_ms = kInfinity};
  const auto edges = static_cast<double>(options.edge_count);
  const auto searches = static_cast<double>(options.nearest_only ? 1 : question.starts.size());
  return {
      .cpu_ms = preparing_ms(edges) + (searches * dijkstra_ms(static_cast<double>(options.vertex_count), 2 * edges)),
      .gpu_ms = kInfinity};
}

std::unique_ptr<Job> start_on_cpu(Input /*input*/, const Context& context) {
  return start_job(problem_in(context), *context.workers, nullptr);
}

}  // namespace

constinit const Operation kOperation{
    .name = "paths", .prepare = prepare_problem, .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::paths
