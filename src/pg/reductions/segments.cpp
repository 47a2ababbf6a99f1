// segment_min and broadcast_min.
#include <memory>

#include "core/reductions/minimum.hpp"
#include "pg/arguments.hpp"
#include "pg/memory.hpp"
#include "pg/reductions/start.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

using reductions::Goal;
using reductions::Reduction;

Reduction reduction_of(const Arguments& arguments, Goal goal) {
  const reductions::Options options{
      .goal = goal, .element = element_named(arguments.word("element")), .width = arguments.int_from(1, "width")};
  return Reduction::of(options, arguments.bytea("data"));
}

std::unique_ptr<RowSource> minimum_rows(const Arguments& arguments, MemoryContext data_context) {
  auto call = std::make_unique<Call>("segment_min");
  const Reduction reduction = [&] {
    const InContext scope(data_context);
    return reduction_of(arguments, Goal::minima);
  }();
  start_reduction(*call, reduction);
  return with_type(reduction.options.element, [&]<class T>(T /*type*/) {
    return rows_of<reductions::Minimum<T>>(std::move(call), [segment = 0](const auto& minimum) mutable {
      return Row{segment++, static_cast<double>(minimum.value), static_cast<std::int32_t>(minimum.position)};
    });
  });
}

}  // namespace

MINIMA_FUNCTION(segment_min) {
  return return_rows(fcinfo, [&] { return minimum_rows(Arguments(fcinfo), rows_context(fcinfo)); });
}

MINIMA_FUNCTION(broadcast_min) {
  const Arguments arguments(fcinfo);
  Call call("broadcast_min");
  const Reduction reduction = reduction_of(arguments, arguments.is_true("subtract") ? Goal::excess : Goal::broadcast);
  const NewBytea result(reduction.data.size());
  start_reduction(call, reduction);
  call.fill(result.bytes);
  return result.datum;
}

}  // namespace minima::pg
