// cost_matrix: a row for each start, whose arrays have an element for each end.
#include <optional>
#include <utility>
#include <vector>

#include "pg/paths/graph_call.hpp"

namespace minima::pg {
namespace {

class MatrixRows final : public RowSource {
 public:
  explicit MatrixRows(const Arguments& arguments) : has_lengths_(!arguments.is_null("lengths")) {
    const auto starts = arguments.array<std::int64_t>("start_vids").elements;
    const auto ends = arguments.array<std::int64_t>("end_vids").elements;
    reservation_.cover((starts.size() * sizeof(paths::Start)) + ends.size_bytes());
    pairs_ = Endpoints::of_all(starts, {ends.begin(), ends.end()});
    start_search(call_, arguments, has_lengths_ ? paths::Goal::lengths : paths::Goal::costs, pairs_);
  }

  std::optional<Row> next() override {
    if (next_ == pairs_.starts.size()) {
      if (call_.next<double>()) throw malformed_results();
      return std::nullopt;
    }
    check_for_interrupts();
    return Row{pairs_.starts[next_++].id, next_array(), has_lengths_ ? next_array() : Value()};
  }

 private:
  Value next_array() {
    const NewArray<double> numbers(pairs_.ends.size());
    call_.fill(numbers.elements);
    return numbers.with_null_unless_finite();
  }

  Call call_{"cost_matrix"};
  Reservation reservation_;
  bool has_lengths_;
  Endpoints pairs_;
  std::size_t next_ = 0;
};

}  // namespace

MINIMA_FUNCTION(cost_matrix) {
  return return_rows(fcinfo, [](const Arguments& arguments) { return std::make_unique<MatrixRows>(arguments); });
}

}  // namespace minima::pg
