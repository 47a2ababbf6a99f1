#include "core/paths/operation.hpp"

#include "core/paths/answers/components.hpp"
#include "core/paths/costs.hpp"
#include "core/paths/hierarchy/matrix.hpp"
#include "core/paths/job.hpp"
#include "core/paths/plan.hpp"
#include "core/paths/routers/from_ends.hpp"
#include "core/paths/routers/hierarchy_router.hpp"
#include "core/paths/routers/label_router.hpp"
#include "core/paths/stops/legs.hpp"

namespace minima::paths {
namespace {

// Preparing a smaller stored graph again takes less time than asking the engine, which has it cached. Turns and a
// hierarchy take much longer, and can be large even for few edges.
constexpr std::uint64_t kCachedFromEdges = 2000;
constexpr std::uint64_t kAdditionsCachedFromEdges = 50;

Cost estimate_cost(Input input, const Context& context) {
  if (context.prepared) return estimate_problem(problem_in(context), context.workers->count());
  const Question question = Question::read(input);
  const Options& options = question.options;
  if (options.digest && options.edge_count >= (options.is_plain ? kCachedFromEdges : kAdditionsCachedFromEdges)) {
    return {.cpu_ms = kInfinity, .gpu_ms = kInfinity};
  }
  const auto edges = static_cast<double>(options.edge_count);
  const auto searches = static_cast<double>(options.nearest_only ? 1 : question.starts.size()) * options.k;
  return {
      .cpu_ms = preparing_ms(edges) + (searches * dijkstra_ms(static_cast<double>(options.vertex_count), 2 * edges)),
      .gpu_ms = kInfinity};
}

std::unique_ptr<Job> start_on_cpu(Input /*input*/, const Context& context) {
  const Problem& problem = problem_in(context);
  return as_costs_of_tour(problem, start_by_method(problem, *context.workers, method_for(problem)));
}

}  // namespace

std::unique_ptr<Job> start_by_method(const Problem& problem, Workers& workers, Method method) {
  switch (method) {
    case Method::product:
      return start_matrix(problem, workers, make_cpu_multiplier(workers));
    case Method::from_ends:
      return start_job(problem, workers, route_from_ends(problem, workers));
    case Method::hierarchy:
      return start_job(problem, workers, std::make_unique<SeparateRouting<HierarchyRouter>>(problem));
    case Method::own:
      if (problem.options.goal != Goal::alternatives) return start_components(problem);
      break;
    case Method::dijkstra:
      break;
  }
  return start_job(problem, workers, std::make_unique<SeparateRouting<DijkstraRouter>>(problem));
}

constinit const Operation kOperation{
    .name = "paths", .prepare = prepare_problem, .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::paths
