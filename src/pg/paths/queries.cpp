#include "pg/paths/queries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/paths/builder.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/guard.hpp"
#include "pg/paths/named_columns.hpp"

namespace minima::pg {
namespace {

using ColumnKind = WantedColumn::Kind;
using Need = WantedColumn::Need;

// Runs the query, converts each row to a T with read(row), and sorts the results by `key`.
template <class T, class Read, class Key = std::identity>
std::vector<T> read_sorted(const NamedQuery& query, const std::string& sql, const Read& read, Key key = {}) {
  Reservation reservation;
  Interrupts interrupts(check_for_interrupts);
  std::vector<T> rows;
  read_by_name(query, sql, [&](const NamedRow& row) {
    interrupts.append(rows, read(row));
    reservation.cover(2 * rows.size() * sizeof(T));  // the rows, and their copy in the job's input
  });
  interrupts.sort(rows, key);
  return rows;
}

template <class T>
void drop_repeats(std::vector<T>& rows) {
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
}

constexpr std::array<WantedColumn, 5> kPointColumns{{{"pid", ColumnKind::integer, Need::optional},
                                                     {"edge_id", ColumnKind::integer},
                                                     {"fraction", ColumnKind::number},
                                                     {"side", ColumnKind::text, Need::nullable},
                                                     {"driving_side", ColumnKind::text, Need::nullable}}};

// One of l, r and b; or 0 if the row has none.
char side_in(const NamedRow& row, std::size_t column, std::int64_t pid) {
  if (!row.has(column) || row.is_null(column)) return 0;
  const std::string text = row.string(column);
  const auto side = static_cast<char>(pg_ascii_tolower(static_cast<unsigned char>(text[0])));
  if (text.size() == 1 && (side == 'l' || side == 'r' || side == 'b')) return side;
  throw Error(
      Failure::bad_data,
      fmt::format(R"(the {} of point {} must be l, r or b, not "{}")", kPointColumns.at(column).name, pid, text),
      "They stand for left, right and both. A point's side is as seen from its edge's source.");
}

paths::Kerb kerb_of(const NamedRow& row, std::int64_t pid) {
  const char side = side_in(row, 3, pid);
  const char driving_side = side_in(row, 4, pid);
  if (side == 0 || side == 'b' || driving_side == 'b') return paths::Kerb::either;
  if (driving_side != 0) return side == driving_side ? paths::Kerb::from_source : paths::Kerb::from_target;
  throw Error(
      Failure::missing_column, fmt::format("point {} has a side, but no driving_side", pid),
      "Add the column to points: 'r' AS driving_side where traffic keeps right, 'l' where it keeps left, or 'b' "
      "to ignore the sides.");
}

paths::Point point_of(const NamedRow& row, std::int64_t row_number) {
  const std::int64_t pid = row.has(0) ? row.integer(0) : row_number;
  const double fraction = row.number(2);
  if (pid == std::numeric_limits<std::int64_t>::min()) {
    throw Error(Failure::bad_data, fmt::format("point {} has a pid that cannot be negated", pid),
                "Point pid is vertex -pid.");
  }
  if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
    throw Error(Failure::bad_data, fmt::format("the fraction of point {} must be from 0 to 1, not {}", pid, fraction),
                "It is the share of the edge between its source and the point, as ST_LineLocatePoint gives it.");
  }
  return {.id = -pid,
          .edge_id = row.integer(1),
          .fraction = std::fabs(fraction),  // turns -0 into 0
          .kerb = kerb_of(row, pid)};
}

}  // namespace

std::vector<std::pair<std::int64_t, std::int64_t>> read_pairs(const std::string& sql) {
  constexpr std::array<WantedColumn, 2> kColumns{{{"source", ColumnKind::integer}, {"target", ColumnKind::integer}}};
  const NamedQuery query{
      .name = "pairs", .hint = "A query of pairs returns source and target; AS renames a column.", .columns = kColumns};
  auto pairs = read_sorted<std::pair<std::int64_t, std::int64_t>>(
      query, sql, [](const NamedRow& row) { return std::pair(row.integer(0), row.integer(1)); });
  drop_repeats(pairs);
  return pairs;
}

std::vector<paths::Change> read_changes(const std::string& sql) {
  constexpr std::array<WantedColumn, 3> kColumns{{{"id", ColumnKind::integer},
                                                  {"cost", ColumnKind::number},
                                                  {"reverse_cost", ColumnKind::number, Need::unless_misnamed}}};
  const NamedQuery query{.name = "changes",
                         .hint = "A query of changes returns id, cost and perhaps reverse_cost; AS renames a column.",
                         .columns = kColumns};
  const auto change_of = [](const NamedRow& row) {
    const std::int64_t id = row.integer(0);
    return paths::Change{
        .id = id,
        .cost = paths::stored_cost(row.number(1), id, "cost"),
        .reverse_cost = row.has(2) ? paths::stored_cost(row.number(2), id, "reverse_cost") : paths::kWhereOpen};
  };
  auto changes = read_sorted<paths::Change>(query, sql, change_of, &paths::Change::id);
  if (const auto repeat = std::ranges::adjacent_find(changes, {}, &paths::Change::id); repeat != changes.end()) {
    throw Error(Failure::bad_data, fmt::format("changes names edge {} more than once", repeat->id),
                "Keep one row for each edge, with DISTINCT ON (id) or GROUP BY id.");
  }
  return changes;
}

std::vector<paths::Point> read_points(const std::string& sql) {
  const NamedQuery query{.name = "points",
                         .hint = "A query of points returns pid, edge_id and fraction; AS renames a column.",
                         .columns = kPointColumns};
  std::int64_t count = 0;
  auto points = read_sorted<paths::Point>(query, sql, [&](const NamedRow& row) { return point_of(row, ++count); });
  drop_repeats(points);
  if (const auto repeat = std::ranges::adjacent_find(points, {}, &paths::Point::id); repeat != points.end()) {
    throw Error(Failure::bad_data, fmt::format("points has point {} in more than one place", -repeat->id),
                "Keep one row for each point, with DISTINCT ON (pid).");
  }
  return points;
}

std::vector<paths::Length> read_lengths(const std::string& sql) {
  constexpr std::array<WantedColumn, 2> kColumns{{{"id", ColumnKind::integer}, {"length", ColumnKind::number}}};
  const NamedQuery query{
      .name = "lengths", .hint = "A query of lengths returns id and length; AS renames a column.", .columns = kColumns};
  const auto length_of = [](const NamedRow& row) {
    const double length = row.number(1);
    if (length >= 0 && length < paths::kInfinity)
      return paths::Length{.id = row.integer(0), .length = std::fabs(length)};
    throw Error(Failure::bad_data, fmt::format("the length of edge {} must be finite and not negative, but is {}",
                                               row.integer(0), length));
  };
  auto lengths = read_sorted<paths::Length>(query, sql, length_of, &paths::Length::id);
  drop_repeats(lengths);
  if (const auto repeat = std::ranges::adjacent_find(lengths, {}, &paths::Length::id); repeat != lengths.end()) {
    throw Error(Failure::bad_data, fmt::format("lengths gives edge {} more than one length", repeat->id),
                "Edges that share an id share its length, so give each its own id.");
  }
  return lengths;
}

double penalty_of(double cost, const std::string& what) {
  if (std::isnan(cost))
    throw Error(Failure::bad_data, what + " is NaN", "A negative or infinite cost forbids the turn.");
  return cost < 0 ? paths::kInfinity : std::fabs(cost);  // fabs turns -0 into 0
}

std::vector<RestrictionRow> read_restrictions(const std::string& sql) {
  constexpr std::array<WantedColumn, 2> kColumns{{{"path", ColumnKind::integers}, {"cost", ColumnKind::number}}};
  const NamedQuery query{
      .name = "restrictions",
      .hint = "A query of restrictions returns path, an array of edge ids, and cost; AS renames a column.",
      .columns = kColumns};
  Reservation reservation;
  std::uint64_t count = 0;
  std::uint64_t size_bytes = 0;
  return read_sorted<RestrictionRow>(query, sql, [&](const NamedRow& row) {
    RestrictionRow found{.path = row.integers(0),
                         .cost = penalty_of(row.number(1), fmt::format("the cost in row {} of restrictions", ++count))};
    if (found.path.size() < 2) {
      throw Error(Failure::bad_data,
                  fmt::format("the path in row {} of restrictions must have two or more edge ids, and no NULL", count),
                  "To close a single edge, give it a negative cost.");
    }
    reservation.cover(size_bytes += 3 * held_bytes(found.path));
    return found;
  });
}

}  // namespace minima::pg
