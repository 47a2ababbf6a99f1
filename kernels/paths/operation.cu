#include "core/paths/job.hpp"
#include "core/paths/plan.hpp"
#include "kernels/paths/operation.hpp"

namespace minima::paths {

std::unique_ptr<Job> start_on_gpu(Input /*input*/, const Context& context) {
  constexpr std::uint64_t kStripCosts = std::uint64_t{16} << 20;
  const Problem& problem = problem_in(context);
  Workers& workers = *context.workers;
  if (suits_gpu_searches(problem))
    return start_job(problem, workers, route_in_waves(problem, tuning_for(problem), context.residents));
  if (method_for(problem) != Method::product) return nullptr;
  return start_matrix(problem, workers, make_gpu_multiplier(problem, workers, kStripCosts));
}

}  // namespace minima::paths
