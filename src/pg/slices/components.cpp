// components.
#include "core/slices/components.hpp"

#include <array>
#include <memory>
#include <utility>

#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

slices::Components read_pairs(const std::string& sql, Reservation& reservation) {
  slices::Components components{Interrupts(check_for_interrupts)};
  std::array<Oid, 2> types{};
  std::uint64_t row_number = 0;
  const auto begin = [&](std::span<const Column> columns) {
    require_columns("pairs", columns, 2, "two columns of ids", "For example: 'SELECT id_a, id_b FROM matches'.");
    require_integers("pairs", columns);
    types = {columns[0].type, columns[1].type};
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    ++row_number;
    if (nulls[0] || nulls[1]) {
      throw Error(Failure::bad_data, fmt::format("row {} of pairs has a NULL id", row_number),
                  "Leave it out with WHERE.");
    }
    components.add(integer_of(values[0], types[0]), integer_of(values[1], types[1]));
    reservation.cover(components.memory_bytes());
  };
  read_query("pairs", sql, {.begin = begin, .row = row});
  return components;
}

class ComponentRows final : public RowSource {
 public:
  explicit ComponentRows(const std::string& sql) { call_.start_in_place(read_pairs(sql, reservation_).finish()); }

  std::optional<Row> next() override {
    const auto record = call_.next<slices::GroupedId>();
    if (!record) return std::nullopt;
    return Row{record->id, record->group_id};
  }

 private:
  Reservation reservation_;
  Call call_{"components"};
};

}  // namespace

MINIMA_FUNCTION(components) {
  return return_rows(fcinfo, [&] { return std::make_unique<ComponentRows>(Arguments(fcinfo).text("pairs")); });
}

}  // namespace minima::pg
