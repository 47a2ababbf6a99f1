#include "core/paths/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/budget.hpp"
#include "core/machine.hpp"
#include "core/paths/costs.hpp"
#include "core/paths/routers/label_router.hpp"

namespace minima::paths {
namespace {

// The most memory that a method may use to keep the labels of all ends at once.
constexpr double kMostLabelBytes = 512 << 20;

// A search that ends within this many arcs is over before the GPU would have begun.
constexpr std::uint64_t kPilotArcs = 10'000;
constexpr std::size_t kPilots = 3;

struct Counts {
  explicit Counts(const Problem& problem)
      : searches(static_cast<double>(problem.searches.size())),
        pairs(static_cast<double>(problem.pair_count)),
        ends(problem.ends.size()),
        few_ends(static_cast<double>(problem.distinct_ends.size())),
        states(problem.state_count()),
        guide_bytes(few_ends * states * sizeof(Label)) {}

  double searches;
  double pairs;
  double ends;
  double few_ends;  // the number of distinct ends if they are few, and otherwise 0
  double states;
  double guide_bytes;
};

// The time that a method takes for the goal costs on a contracted graph, on one thread. Infinite if the method does not
// apply.
double contracted_ms(const Problem& problem, const Hierarchy& hierarchy, Method method) {
  const Counts counts(problem);
  if (method == Method::from_ends) {
    return counts.few_ends > 0 && counts.guide_bytes <= kMostLabelBytes ? counts.few_ends * sweep_ms(hierarchy)
                                                                        : kInfinity;
  }
  if (method == Method::product) {
    if (!problem.is_matrix() || counts.ends * hierarchy.mean_depth * sizeof(double) > kMostLabelBytes) return kInfinity;
    return ((counts.searches + counts.ends + 1) * climb_ms(hierarchy)) + (counts.pairs * meeting_ms(hierarchy));
  }
  return (counts.searches * climb_ms(hierarchy)) +
         std::min(counts.pairs * climb_ms(hierarchy), counts.searches * sweep_ms(hierarchy));
}

// Nearby ends or a small max_cost keep searches short on any graph. The sizes do not show that, so this runs a few of
// the searches as a trial.
bool searches_are_short(const Problem& problem) {
  Dijkstra pilot(problem.state_count());
  const std::size_t count = problem.searches.size();
  for (std::size_t search = 0; search < count; search += divide_up(count, kPilots)) {
    pilot.start(task_of(problem, problem.searches[search]));
    if (pilot.advance(kPilotArcs)) return false;
  }
  return true;
}

double gpu_searches_ms(const Problem& problem) {
  const Counts counts(problem);
  const auto [block_each_ms, whole_gpu_ms] = gpu_times(problem.graph, problem.searches.size());
  double ms = machine::kPathGpuSetupMs + std::min(block_each_ms, whole_gpu_ms);
  if (problem.options.goal != Goal::costs) ms += copying_ms(counts.searches * counts.states * sizeof(Label));
  // A stored or indexed graph without overrides is copied to the GPU once for all calls. Any other is copied for this
  // call.
  if (problem.graph.resident_key.empty()) {
    const auto arcs = static_cast<double>(problem.graph.network->arcs(Direction::forward).heads.size());
    ms += copying_ms(arcs * (sizeof(State) + sizeof(double)));
  }
  return ms;
}

}  // namespace

Method method_for(const Problem& problem) {
  const Goal goal = problem.options.goal;
  if (goal == Goal::alternatives || goal == Goal::weak_components || goal == Goal::strong_components)
    return Method::own;
  const std::optional<Hierarchy>& hierarchy = problem.graph.network->hierarchy;
  if (goal == Goal::lengths)
    return hierarchy && contracted_ms(problem, *hierarchy, Method::product) < kInfinity ? Method::product
                                                                                        : Method::dijkstra;
  if (hierarchy) {
    if (goal != Goal::costs) return Method::hierarchy;
    return std::ranges::min({Method::hierarchy, Method::product, Method::from_ends}, {},
                            [&](Method method) { return contracted_ms(problem, *hierarchy, method); });
  }
  const Counts counts(problem);
  const double room = std::min(kMostLabelBytes, static_cast<double>(host_budget().free_bytes()) / 4);
  const bool from_ends = counts.few_ends > 0 && counts.guide_bytes <= room && problem.graph.rounding() < kInfinity;
  return from_ends ? Method::from_ends : Method::dijkstra;
}

bool suits_gpu_searches(const Problem& problem) {
  return method_for(problem) != Method::own && !(problem.graph.network->hierarchy && has_ends(problem.options.goal));
}

Cost estimate_problem(const Problem& problem, std::uint32_t threads) {
  const Counts counts(problem);
  const Method method = method_for(problem);
  const std::optional<Hierarchy>& hierarchy = problem.graph.network->hierarchy;
  if (hierarchy && method == Method::product && problem.options.goal == Goal::costs) {
    const double climbs_ms = (counts.searches + counts.ends) * climb_ms(*hierarchy) / threads;
    const double label_bytes = (counts.searches + counts.ends) * hierarchy->mean_depth * sizeof(double);
    return {
        .cpu_ms = climbs_ms + (counts.pairs * meeting_ms(*hierarchy) / threads),
        .gpu_ms = climbs_ms + machine::kPathGpuSetupMs + copying_ms(label_bytes + (counts.pairs * sizeof(double) / 2))};
  }
  if (!suits_gpu_searches(problem)) return {.cpu_ms = 0, .gpu_ms = kInfinity};

  const double searches = method == Method::from_ends ? counts.few_ends : counts.searches;
  const double each_ms = hierarchy && problem.has_exact_sums() ? sweep_ms(*hierarchy) : dijkstra_ms(problem.graph);
  Cost cost{.cpu_ms = std::ceil(searches / threads) * each_ms, .gpu_ms = gpu_searches_ms(problem)};
  if (cost.gpu_ms < cost.cpu_ms && searches_are_short(problem)) cost.cpu_ms = 0;
  return cost;
}

}  // namespace minima::paths
