#include "core/vectors/operation.hpp"

#include <algorithm>
#include <memory>

#include "core/equal_rows.hpp"
#include "core/machine.hpp"
#include "core/vectors/cpu_scanner.hpp"
#include "core/vectors/tiles.hpp"

namespace minima::vectors {
namespace {

// Preparing a vector costs about as much as this many pairs.
constexpr double kPreparationPairs = 64;

Steps prepare(Input input, Context& context) {
  if (input.next_value<Options>().goal != Goal::groups) return {};
  return find_equal_rows(Corpus::read(input), context);
}

Cost estimate_cost(Input input, const Context& context) {
  const Search search = Search::read(input, context);
  const double vectors = search.a.size() + search.b.size();
  const double pairs = round_up(search.a.size(), kPanelRows) * (search.is_triangle() ? 0.5 : 1.0) * search.b.size();
  const double per_pair = (search.dimensions * (search.options.metric == Metric::l1 ? 2 : 1)) + kPairOverhead;
  const auto element_bytes = static_cast<double>(size_of(search.widest_element()));
  return {.cpu_ms = (pairs + (vectors * kPreparationPairs)) * per_pair /
                    (machine::kVectorCostPerThreadMs * context.workers->count()),
          .gpu_ms = machine::kVectorGpuSetupMs +
                    (vectors * search.dimensions * element_bytes / machine::kUploadBytesPerMs) +
                    (pairs * per_pair / machine::kVectorCostPerGpuMs),
          .shared_ms = search.options.goal == Goal::groups ? 0 : pairs * per_pair / machine::kVectorCostPerGpuMs};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  const Search search = Search::read(input, context);
  const Cuts cuts = cpu_cuts(search, context.workers->count());
  return start_job(search, cuts, make_cpu_scanner(search, cuts, *context.workers), context);
}

}  // namespace

constinit const Operation kOperation{
    .name = "vectors", .prepare = prepare, .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::vectors
