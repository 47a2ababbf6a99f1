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

class WalkRows final : public RowSource {
 public:
  explicit WalkRows(const walks::RandomWalk& walk) {
    call_.input().add_value(walk);
    call_.start(walks::kOperation);
    if (walk.steps > 0) next();  // skips the record for one site, which only a walk of no steps can have
  }

  std::optional<Row> next() override {
    const auto probability = call_.next<double>();
    if (!probability) return std::nullopt;
    return Row{++sites_, *probability};
  }

 private:
  Call call_{"walk_range"};
  std::int32_t sites_ = 0;
};

}  // namespace

MINIMA_FUNCTION(walk_range) {
  return return_rows(fcinfo, [&] { return std::make_unique<WalkRows>(walk_of(Arguments(fcinfo))); });
}

}  // namespace minima::pg
