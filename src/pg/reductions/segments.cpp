// segment_min and broadcast_min.
#include <memory>
#include <optional>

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

class MinimumRows final : public RowSource {
 public:
  MinimumRows(const Arguments& arguments, MemoryContext data_context) {
    const Reduction reduction = [&] {
      const InContext scope(data_context);
      return reduction_of(arguments, Goal::minima);
    }();
    element_ = reduction.options.element;
    start_reduction(call_, reduction);
  }

  std::optional<Row> next() override {
    return with_type(element_, [&]<class T>(T /*type*/) -> std::optional<Row> {
      const auto minimum = call_.next<reductions::Minimum<T>>();
      if (!minimum) return std::nullopt;
      return Row{segment_++, static_cast<double>(minimum->value), static_cast<std::int32_t>(minimum->position)};
    });
  }

 private:
  Call call_{"segment_min"};
  Element element_{};
  std::int32_t segment_ = 0;
};

}  // namespace

MINIMA_FUNCTION(segment_min) {
  return return_rows(fcinfo, [&] { return std::make_unique<MinimumRows>(Arguments(fcinfo), rows_context(fcinfo)); });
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
