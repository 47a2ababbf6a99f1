// best_permutation.
#include "core/workloads/permutations.hpp"

#include <cmath>

#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

double checked_cost(double value, const std::string& name) {
  if (std::abs(value) <= permutations::kLargestCost) return value;
  throw Error(std::isfinite(value) ? Failure::past_limit : Failure::bad_argument,
              fmt::format("{} must be a number within +-{}, not {}", name, permutations::kLargestCost, value),
              "To rule a choice out, give it a large finite cost.");
}

permutations::Problem problem_of(const Arguments& arguments) {
  const auto [costs, dimensions] = arguments.array<double>("costs");
  if (dimensions.size() != 2 || dimensions[0] != dimensions[1]) {
    throw Error(Failure::bad_argument,
                dimensions.size() == 2 ? fmt::format("costs must be square, not {} x {}", dimensions[0], dimensions[1])
                                       : fmt::format("costs must have two dimensions, not {}", dimensions.size()),
                "Give a row for each position, with a cost for each item.");
  }
  permutations::Problem problem{.size = static_cast<std::uint32_t>(dimensions[0]),
                                .has_target = !arguments.is_null("target")};
  if (problem.size > permutations::kMostItems) {
    throw Error(Failure::past_limit,
                fmt::format("{} items are past the limit of {}", problem.size, permutations::kMostItems));
  }
  if (problem.has_target) problem.target = checked_cost(arguments.float8("target"), "target");
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const std::size_t row = i / problem.size;
    const std::size_t item = i % problem.size;
    problem.costs[row][item] = checked_cost(costs[i], fmt::format("costs[{}][{}]", row + 1, item + 1));
  }
  return problem;
}

}  // namespace

MINIMA_FUNCTION(best_permutation) {
  const Arguments arguments(fcinfo);
  if (arguments.lacks_a_value()) return return_null(fcinfo);
  Call call("best_permutation");
  const permutations::Problem problem = problem_of(arguments);
  call.input().add_value(problem);
  call.start(permutations::kOperation);

  permutations::Order order;
  call.fill(std::span(&order, 1));
  const NewArray<std::int32_t> items(problem.size);
  for (std::size_t i = 0; i < problem.size; ++i) items.elements[i] = order.items[i] + 1;
  return return_row(fcinfo, {items.array, order.total, problem.has_target ? problem.score(order.total) : Value()});
}

}  // namespace minima::pg
