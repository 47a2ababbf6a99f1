// walk_range.
#include "core/workloads/walks.hpp"

#include <cmath>
#include <memory>

#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

walks::RandomWalk walk_of(const Arguments& arguments) {
  const walks::RandomWalk walk{.steps = arguments.int_from(0, "steps"), .p = arguments.float8("p")};
  if (walk.steps > walks::kMostSteps) {
    throw Error(Failure::past_limit, fmt::format("{} steps are past the limit of {}", walk.steps, walks::kMostSteps));
  }
  if (std::isnan(walk.p) || walk.p < 0 || walk.p > 1) {
    throw Error(Failure::bad_argument, fmt::format("p must be from 0 to 1, not {}", walk.p));
  }
  return walk;
}

}  // namespace

MINIMA_FUNCTION(walk_range) {
  return return_rows(fcinfo, [&] {
    const walks::RandomWalk walk = walk_of(Arguments(fcinfo));
    auto call = std::make_unique<Call>("walk_range");
    call->input().add_value(walk);
    call->start(walks::kOperation);
    if (walk.steps > 0) call->next<double>();  // skips the record for one site, which only a walk of no steps can have
    return rows_of<double>(std::move(call), [sites = walk.steps > 0 ? 1 : 0](double probability) mutable {
      return Row{++sites, probability};
    });
  });
}

}  // namespace minima::pg
