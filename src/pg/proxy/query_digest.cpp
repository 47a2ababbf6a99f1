#include <cstring>
#include <vector>

#include "pg/arguments.hpp"
#include "pg/digest.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

struct Storage {
  std::int16_t length = 0;  // -1 for a varlena, -2 for a C string
  bool by_value = false;
};

// Valid for as long as `value` is.
Bytes stored_bytes(const Datum& value, Storage storage) {
  if (storage.length == -1) return bytes_of_datum(value);
  const auto* const start = storage.by_value ? reinterpret_cast<const char*>(&value) : DatumGetPointer(value);
  return {reinterpret_cast<const std::uint8_t*>(start),
          storage.length < 0 ? std::strlen(start) : static_cast<std::size_t>(storage.length)};
}

}  // namespace

MINIMA_FUNCTION(digest) {
  RowDigest digest;
  std::vector<Storage> storages;
  const auto begin = [&](std::span<const Column> columns) {
    for (const Column& column : columns) {
      Storage& storage = storages.emplace_back();
      from_postgres([&] { get_typlenbyval(column.type, &storage.length, &storage.by_value); });
    }
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < storages.size(); ++i) {
      key = nulls[i] ? key + 1 : RowDigest::key_of(key, stored_bytes(values[i], storages[i]));
    }
    digest.add(key, {});
  };
  read_query("a query argument", Arguments(fcinfo).text(0), {.begin = begin, .row = row});
  return Value(std::string_view(digest.text())).value;
}

}  // namespace minima::pg
