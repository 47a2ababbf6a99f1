#include "core/paths/operation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/paths/dijkstra.hpp"
#include "core/paths/job.hpp"
#include "core/paths/problem.hpp"
#include "core/steps.hpp"

namespace minima::paths {
namespace {

// docs/performance.md has the measurements behind these.
constexpr double kPreparingMsPerEdge = 4e-5;
constexpr double kCpuMsPerVertex = 4e-5;
constexpr double kCpuMsPerArc = 1e-5;
constexpr double kGpuSetupMs = 1;
constexpr double kGpuMsPerLevel = 0.015;
constexpr double kGpuMsPerArc = 1.5e-7;
constexpr double kSearchesPerWave = 256;
constexpr double kCopiedBytesPerMs = 6e6;

// Preparing a smaller stored graph again takes less time than asking the engine, which has it cached.
constexpr std::uint64_t kCachedFromEdges = 2000;

// A search that ends within this many arcs is over before the GPU would have begun.
constexpr std::uint64_t kPilotArcs = 20'000;

double search_ms(double vertices, double arcs) { return (vertices * kCpuMsPerVertex) + (arcs * kCpuMsPerArc); }

// Near ends or a small max_cost keep searches short on any graph, which only trying shows.
bool searches_are_short(const Problem& problem) {
  Dijkstra pilot(problem);
  const std::size_t count = problem.searches.size();
  return std::ranges::none_of(std::array{count / 2, std::size_t{0}, count - 1}, [&](std::size_t search) {
    pilot.start(problem.searches[search]);
    return pilot.advance(kPilotArcs);
  });
}

Cost estimate_prepared(const Problem& problem, const Context& context) {
  const Graph& graph = *problem.graph;
  const Options& options = problem.options;
  const auto searches = static_cast<double>(problem.searches.size());
  const auto vertices = static_cast<double>(graph.vertex_count());
  const auto arcs = static_cast<double>(graph.heads.size());
  const double threads = std::clamp<double>(searches, 1, context.workers->count());

  Cost cost{
      .cpu_ms = searches * search_ms(vertices, arcs) / threads,
      .gpu_ms = kGpuSetupMs +
                (std::ceil(searches / kSearchesPerWave) * graph.depth.value_or(graph.vertex_count()) * kGpuMsPerLevel) +
                (searches * arcs * kGpuMsPerArc)};
  if (options.goal != Goal::costs) cost.gpu_ms += searches * vertices * sizeof(Label) / kCopiedBytesPerMs;
  // A stored graph is copied to the GPU once for all calls.
  if (!options.digest) cost.gpu_ms += arcs * (sizeof(Vertex) + sizeof(double)) / kCopiedBytesPerMs;
  if (cost.gpu_ms < cost.cpu_ms && searches_are_short(problem))
    cost.cpu_ms = searches * search_ms(0, kPilotArcs) / threads;
  return cost;
}

Cost estimate_cost(Input input, const Context& context) {
  if (context.prepared) return estimate_prepared(problem_in(context), context);
  const Question question = Question::read(input);
  const auto edges = static_cast<double>(question.options.edge_count);
  if (question.options.digest && question.options.edge_count >= kCachedFromEdges)
    return {.cpu_ms = kInfinity, .gpu_ms = kInfinity};
  const auto searches = static_cast<double>(question.options.nearest_only ? 1 : question.starts.size());
  const double each_ms = search_ms(static_cast<double>(question.options.vertex_count), 2 * edges);
  return {.cpu_ms = (edges * kPreparingMsPerEdge) + (searches * each_ms), .gpu_ms = kInfinity};
}

std::unique_ptr<Job> start_on_cpu(Input /*input*/, const Context& context) {
  return start_job(problem_in(context), *context.workers, nullptr);
}

}  // namespace

constinit const Operation kOperation{
    .name = "paths", .prepare = prepare_problem, .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::paths
