#include "pg/corpus.hpp"

#include "core/corpus.hpp"
#include "core/error.hpp"
#include "pg/arguments.hpp"
#include "pg/engine/remote_job.hpp"
#include "pg/query.hpp"

namespace minima::pg {
namespace {

void check_columns(const char* name, std::span<const Column> columns) {
  if (columns.size() != 2) {
    throw Error(columns.size() < 2 ? Failure::missing_column : Failure::wrong_type,
                fmt::format("{} must return two columns, an id and the data, but returns {}", name, columns.size()),
                "For example: 'SELECT id, data FROM recordings'.");
  }
  if (!is_integer(columns[0].type)) {
    throw Error(Failure::wrong_type,
                fmt::format("the id, the first column of {}, must be smallint, integer or bigint, not {}", name,
                            type_name(columns[0].type)),
                columns[0].type == BYTEAOID
                    ? "Select the id first and the data second."
                    : "Add an identity column to the table (bigint GENERATED ALWAYS AS IDENTITY) and "
                      "select it as the id.");
  }
  if (columns[1].type != BYTEAOID) {
    throw Error(
        Failure::wrong_type,
        fmt::format("the data, the second column of {}, must be bytea, not {}", name, type_name(columns[1].type)),
        "decode() turns hex or base64 into bytea, and convert_to() any text.");
  }
}

}  // namespace

std::int64_t Ids::at(std::size_t index) const {
  if (index >= ids_.size()) throw malformed_results();
  return ids_[index];
}

Ids read_corpus(const char* name, const std::string& sql, InputBuffer& input) {
  CorpusWriter writer(input, name);
  Oid id_type = InvalidOid;
  std::uint64_t row_number = 0;

  const auto begin = [&](std::span<const Column> columns) {
    check_columns(name, columns);
    id_type = columns[0].type;
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    ++row_number;
    const Bytes data = nulls[1] ? Bytes() : bytes_of_datum(values[1]);
    if (data.empty()) return;
    if (nulls[0]) {
      throw Error(Failure::bad_data, fmt::format("row {} of {} has a NULL id", row_number, name),
                  "Give it an id, or leave it out with WHERE.");
    }
    writer.add(integer_of(values[0], id_type), data);
  };
  read_query(name, sql, {.begin = begin, .row = row});
  return Ids(writer.finish());
}

}  // namespace minima::pg
