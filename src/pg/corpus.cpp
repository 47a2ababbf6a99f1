#include "pg/corpus.hpp"

#include "core/corpus.hpp"
#include "core/error.hpp"
#include "pg/arguments.hpp"
#include "pg/engine/remote_job.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/query.hpp"
#include "pg/toast.hpp"

namespace minima::pg {
namespace {

void check_columns(const char* name, std::span<const Column> columns) {
  require_columns(name, columns, 2, "two columns, an id and the data",
                  "For example: 'SELECT id, data FROM recordings'.");
  if (!is_integer(columns[0].type)) {
    throw Error(Failure::wrong_type,
                fmt::format("the id, the first column of {}, must be smallint, integer or bigint, not {}", name,
                            type_name(columns[0].type)),
                is_byte_type(columns[0].type) || (is_integer(columns[1].type) && !is_byte_type(columns[1].type))
                    ? "Select the id first and the data second."
                    : "Add an identity column to the table (bigint GENERATED ALWAYS AS IDENTITY) and "
                      "select it as the id.");
  }
}

std::vector<std::int64_t> read_corpus(const char* name, const std::string& sql, InputBuffer& input,
                                      DataColumn& column) {
  CorpusWriter writer(input, name, Interrupts(check_for_interrupts));
  Reservation reservation;
  ToastReader toast;
  Oid id_type = InvalidOid;
  bool is_varlena = false;
  std::uint64_t row_number = 0;

  const auto begin = [&](std::span<const Column> columns) {
    check_columns(name, columns);
    id_type = columns[0].type;
    is_varlena = from_postgres([&] { return get_typlen(columns[1].type); }) == -1;
    column.begin(name, columns[1].type);
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    ++row_number;
    const auto id = nulls[0] ? std::nullopt : std::optional(integer_of(values[0], id_type));
    const Bytes data = nulls[1] ? Bytes() : column.bytes(is_varlena ? toast.fetch(values[1]) : values[1], id);
    if (data.empty()) return;
    if (!id) {
      throw Error(Failure::bad_data, fmt::format("row {} of {} has a NULL id", row_number, name),
                  "Give it an id, or leave it out with WHERE.");
    }
    writer.add(*id, data);
    reservation.cover(writer.memory_bytes());
  };
  read_query(name, sql, {.begin = begin, .row = row, .is_parallel_safe = [&] { return column.is_parallel_safe(); }});
  toast.finish();
  return writer.finish();
}

}  // namespace

Ids::Ids(std::vector<std::int64_t> ids) : ids_(std::move(ids)), reservation_(std::make_unique<Reservation>()) {
  reservation_->cover(ids_.size() * sizeof(std::int64_t));
}

std::int64_t Ids::at(std::size_t index) const {
  if (index >= ids_.size()) throw malformed_results();
  return ids_[index];
}

void DataColumn::begin(const char* name, Oid type) {
  query_name_ = name;
  byte_type_ = type;
  if (is_byte_type(type)) return;
  throw Error(Failure::wrong_type,
              fmt::format("the data, the second column of {}, must be bytea, integer[], bigint or bits, not {}", name,
                          type_name(type)),
              conversion_to_bytes(type));
}

Bytes DataColumn::bytes(Datum value, std::optional<std::int64_t> id) {
  if (const std::optional<Bytes> bytes = bytes_of_value(value, byte_type_)) return *bytes;
  throw Error(Failure::bad_data,
              fmt::format("vector {} of {} contains NULL", id ? std::to_string(*id) : "NULL", query_name_));
}

Corpora::Corpora(const CorpusQueries& queries, InputBuffer& input, DataColumn&& data)
    : a_(read_corpus("query", queries.query, input, data)) {
  if (queries.against) b_.emplace(read_corpus("against", *queries.against, input, data));
}

}  // namespace minima::pg
