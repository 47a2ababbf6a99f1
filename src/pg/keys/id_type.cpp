// _id_type.
#include "pg/arguments.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

MINIMA_FUNCTION(id_type) {
  Oid type = InvalidOid;
  const auto begin = [&](std::span<const Column> columns) { type = columns.empty() ? InvalidOid : columns[0].type; };
  read_query("query", Arguments(fcinfo).text("query"), {.begin = begin, .row = nullptr});
  return OidIsValid(type) ? ObjectIdGetDatum(type) : return_null(fcinfo);
}

}  // namespace minima::pg
