// best_triangle.
#include "core/workloads/triangles.hpp"

#include <array>
#include <map>
#include <vector>

#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/keys/keys.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

std::array<Oid, 3> point_types(std::span<const Column> columns) {
  require_columns("query", columns, 3, "three columns, an id, x and y");
  require_integers("query", columns, "Scale fractions and round them, as in (x * 1000)::int.");
  return {columns[0].type, columns[1].type, columns[2].type};
}

std::map<std::int64_t, triangles::Point> read_points(const std::string& sql) {
  std::map<std::int64_t, triangles::Point> points;
  std::array<Oid, 3> types{};
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    if (nulls[0]) throw Error(Failure::bad_data, fmt::format("row {} of query has a NULL id", points.size() + 1));
    const std::int64_t id = integer_of(values[0], types[0]);
    const auto coordinate = [&](std::size_t column, const char* name) {
      if (nulls[column]) {
        throw Error(Failure::bad_data, fmt::format("{} of point {} is NULL", name, id), "Leave it out with WHERE.");
      }
      const std::int64_t value = integer_of(values[column], types.at(column));
      if (value < -triangles::kLargestCoordinate || value > triangles::kLargestCoordinate) {
        throw Error(Failure::past_limit,
                    fmt::format("{} of point {} is {}, past the limit of +-2^30", name, id, value));
      }
      return static_cast<std::int32_t>(value);
    };
    if (!points.emplace(id, triangles::Point{coordinate(1, "x"), coordinate(2, "y")}).second) {
      throw Error(Failure::bad_data, fmt::format("id {} appears more than once in query", id));
    }
    if (points.size() > triangles::kMostPoints) {
      throw Error(Failure::past_limit, fmt::format("query is past the limit of {} points", triangles::kMostPoints));
    }
  };
  read_query("query", sql,
             {.begin = [&](std::span<const Column> columns) { types = point_types(columns); }, .row = row});
  return points;
}

}  // namespace

MINIMA_FUNCTION(best_triangle) {
  Call call("best_triangle");
  Keys ids;
  std::vector<triangles::Point> points;
  for (const auto& [id, point] : read_points(Arguments(fcinfo).text("query"))) {
    ids.add(Int64GetDatum(id));
    points.push_back(point);
  }
  call.input().add_array<triangles::Point>(points);
  call.start(triangles::kOperation);

  const auto found = call.next<triangles::Triangle>();
  if (!found) return return_null(fcinfo);
  const auto [a, b, c] = found->corners;
  return return_row(fcinfo, {ids.at(a), ids.at(b), ids.at(c), found->inside});
}

}  // namespace minima::pg
