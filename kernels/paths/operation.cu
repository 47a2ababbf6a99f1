#include "core/paths/job.hpp"
#include "core/paths/plan.hpp"
#include "core/paths/stops/legs.hpp"
#include "kernels/paths/operation.hpp"

namespace minima::paths {
namespace {

std::unique_ptr<Job> start_searches(const Problem& problem, const Context& context) {
  constexpr std::uint64_t kStripCosts = std::uint64_t{16} << 20;
  Workers& workers = *context.workers;
  if (suits_gpu_searches(problem))
    return start_job(problem, workers, route_in_waves(problem, tuning_for(problem), context.residents));
  if (method_for(problem) != Method::product || problem.graph.lengths) return nullptr;
  return start_matrix(problem, workers, make_gpu_multiplier(problem, workers, kStripCosts));
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input /*input*/, const Context& context) {
  const Problem& problem = problem_in(context);
  return as_costs_of_tour(problem, start_searches(problem, context));
}

}  // namespace minima::paths
