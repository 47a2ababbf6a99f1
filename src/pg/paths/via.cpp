// path_via: a route through several stops.
#include <optional>
#include <utility>

#include "pg/paths/graph_call.hpp"

namespace minima::pg {
namespace {

class ViaRows final : public RowSource {
 public:
  explicit ViaRows(const Arguments& arguments) {
    const auto stops = arguments.array<std::int64_t>("vids").elements;
    reservation_.cover(stops.size() * (sizeof(paths::Start) + sizeof(std::int64_t)));
    for (std::uint32_t i = 1; i < stops.size(); ++i) {
      legs_.starts.push_back({.id = stops[i - 1], .ends = {.begin = i - 1, .end = i}});
      legs_.ends.push_back(stops[i]);
    }
    legs_.are_stops = true;
    start_search(call_, arguments, paths::Goal::paths, legs_);
  }

  // A leg without a route has no records, so the first record of each leg is checked against the leg that is due.
  std::optional<Row> next() override {
    const auto step = call_.next<paths::PathRecord>();
    if (!step || step->depth == 0) {
      if (leg_ == legs_.ends.size()) return std::nullopt;
      const std::int64_t from = legs_.starts[leg_].id;
      const std::int64_t to = legs_.ends[leg_++];
      if (!step || step->start != from || step->other != to) {
        throw Error(Failure::bad_data, fmt::format("leg {}, from {} to {}, has no route", leg_, from, to),
                    kNoRouteHint);
      }
    }
    return Row{next_seq(seq_), static_cast<std::int32_t>(leg_),           step->node, step->edge,
               step->cost,     std::exchange(total_, total_ + step->cost)};
  }

 private:
  Call call_{"path_via"};
  Reservation reservation_;
  Endpoints legs_;
  std::size_t leg_ = 0;
  std::int32_t seq_ = 0;
  double total_ = 0;
};

}  // namespace

MINIMA_FUNCTION(path_via) {
  return return_rows(fcinfo, [](const Arguments& arguments) { return std::make_unique<ViaRows>(arguments); });
}

}  // namespace minima::pg
