#include "cli/table_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <regex>
#include <tuple>
#include <vector>

#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

// What a spreadsheet may have made of a number counts as one, so that it is refused rather than kept as text.
const char* type_for_id(std::string_view id) {
  const std::string start(id.substr(0, 40));
  if (std::regex_match(start, std::regex("([+-]?[0-9][0-9.,]*(E[+][0-9]+)?)?", std::regex::icase))) return "bigint";
  return std::regex_match(start, std::regex("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){4}[[:xdigit:]]{8}")) ? "uuid" : "text";
}

// pandas writes integers as 1.0 once a column has had a gap.
std::string integer_id(std::string_view id) {
  std::int64_t number = 0;
  const auto [end, problem] = std::from_chars(&id.front() + (id[0] == '+' ? 1 : 0), id.data() + id.size(), number);
  const std::string_view rest = id.substr(static_cast<std::size_t>(end - id.data()));
  if (problem == std::errc() && (rest.empty() || rest == ".0" || rest == ".00")) return std::to_string(number);
  throw BadFile(
      fmt::format("the id '{}' is not a 64-bit integer. To keep such ids, first make the table with ids of text",
                  id.substr(0, 30)));
}

std::unique_ptr<pqxx::stream_to> begin_copy(pqxx::work& transaction, const std::string& table,
                                            const std::string& columns) {
#if PQXX_VERSION_MAJOR < 7
  return std::make_unique<pqxx::stream_to>(transaction, table, std::vector<std::string>{columns});
#else
  return std::unique_ptr<pqxx::stream_to>(new auto(pqxx::stream_to::raw_table(transaction, table, columns)));
#endif
}

}  // namespace

TableWriter::TableWriter(Database& database, const LoadOptions& options)
    : table_(database.sql_name(options.table)),
      columns_(database.sql_names(options.columns)),
      first_id_(options.first_id),
      encoding_(database.value("SHOW server_encoding")),
      transaction_(database.connection()) {
  // The lock keeps two loads from taking the same ids.
  transaction_.exec(
      fmt::format("SELECT pg_advisory_xact_lock(hashtextextended('minima load ' || name[cardinality(name)], 0)) FROM "
                  "parse_ident({}) AS name",
                  transaction_.quote(table_)));
  exists_ = !transaction_.exec(fmt::format("SELECT to_regclass({})", transaction_.quote(table_)))[0][0].is_null();
  if (exists_) inspect();
}

void TableWriter::create(std::string_view first_id) {
  transaction_.exec(fmt::format("CREATE TABLE {} ({} {} PRIMARY KEY, {} text, {} bytea)", table_, columns_.id,
                                type_for_id(first_id), columns_.name, columns_.data));
  inspect();
  kind_ = Kind::files;
}

void TableWriter::inspect() {
  const std::optional<Column> id = find_column(transaction_, table_, columns_.id);
  const std::optional<Column> data = find_column(transaction_, table_, columns_.data);
  if (!id || !data || data->type != "bytea") {
    throw std::runtime_error(
        fmt::format("{} exists, but lacks the columns {} and {} bytea; --id and --data give other names", table_,
                    columns_.id, columns_.data));
  }
  has_name_ = find_column(transaction_, table_, columns_.name).has_value();
  has_integer_ids_ = id->type == "bigint" || id->type == "integer" || id->type == "smallint" || id->type == "numeric";
  is_owner_ = data->is_owned;
  has_comment_ = !data->comment.empty();
  kind_ = kind_in(data->comment);

  const pqxx::result lacking =
      transaction_.exec(fmt::format("SELECT format('GRANT UPDATE ON SEQUENCE %s TO %I', sequence, current_user) "
                                    "FROM pg_get_serial_sequence({}, (parse_ident({}))[1]) AS sequence "
                                    "WHERE NOT has_sequence_privilege(sequence, 'UPDATE')",
                                    transaction_.quote(table_), transaction_.quote(columns_.id)));
  if (lacking.empty()) return;
  throw std::runtime_error(fmt::format(
      "a load moves the id sequence of {} past its rows, which this role may not do. Have the owner run: {}", table_,
      lacking[0][0].c_str()));
}

void TableWriter::begin(const Row& first) {
  if (!exists_) create(first.id);
  // An empty table that its owner made gets the comment too, since the searches take their defaults from it.
  if (!kind_ && first.kind == Kind::fingerprints && is_owner_ && !has_comment_ &&
      transaction_.exec(fmt::format("SELECT FROM {} LIMIT 1", table_)).empty()) {
    kind_ = Kind::fingerprints;
  }
  if (first.id.empty() && has_integer_ids_) {
    const std::string query = first_id_.empty()
                                  ? fmt::format("SELECT coalesce(max({}) + 1, 1) FROM {}", columns_.id, table_)
                                  : "SELECT bigint " + transaction_.quote(first_id_);
    next_id_ = transaction_.exec(query)[0][0].as<std::int64_t>();
  } else if (!first_id_.empty()) {
    throw UsageError("--first-id is for integer ids that the files do not give");
  }
  writes_id_ = next_id_ || !first.id.empty();
  written_columns_ = (writes_id_ ? columns_.id + ", " : "") + (has_name_ ? columns_.name + ", " : "") + columns_.data;
  if (first.kind != Kind::fingerprints) copy_ = begin_copy(transaction_, table_, written_columns_);
}

// libpqxx 6 sends other than ASCII as escapes of bytes, which the server does not convert.
void TableWriter::check_text(std::string_view text) const {
  if (encoding_ == "UTF8" || encoding_ == "SQL_ASCII") return;
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 128; })) return;
  throw BadFile(fmt::format("in a database of encoding {}, names and ids must be ASCII", encoding_));
}

void TableWriter::note_kind(Kind kind) {
  if (!kind_) return;
  if (kind_ == Kind::fingerprints && kind == Kind::files) {
    throw BadFile(fmt::format("{} holds audio fingerprints. Give --format audio or --format fpcalc", table_));
  }
  const std::optional<Kind> common = common_kind(*kind_, kind);
  if (!common) {
    throw BadFile(fmt::format("it holds {}, but {} holds {}. Load it into another table", words_for(kind), table_,
                              words_for(*kind_)));
  }
  kind_ = common;
}

std::string TableWriter::id_of(const Row& row) {
  if (!next_id_) return has_integer_ids_ ? integer_id(row.id) : std::string(row.id);
  if (*next_id_ == std::numeric_limits<std::int64_t>::max())
    throw std::runtime_error("the ids pass the range of bigint");
  return std::to_string((*next_id_)++);
}

// One at a time, so that an error names its file.
void TableWriter::insert_fingerprint(const std::string& id, const Row& row) try {
  transaction_.exec(fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE VALUES ({}{}minima.chromaprint({}))",
                                table_, written_columns_, writes_id_ ? id + ", " : "",
                                has_name_ ? transaction_.quote(row.name) + ", " : "",
                                transaction_.quote(std::string(without_byte_order_mark(row.data)))));
} catch (const pqxx::data_exception& error) {
  throw BadFile(error.what());
} catch (const pqxx::argument_error&) {
  throw BadFile("its name or its text is not UTF-8");
}

void TableWriter::add(const Row& row) {
  check_for_signal();
  if (rows_++ == 0) begin(row);
  note_kind(row.kind);
  check_text(row.name);
  check_text(row.id);
  const std::string id = id_of(row);
  if (!copy_) {
    insert_fingerprint(id, row);
  } else if (writes_id_ && has_name_) {
    *copy_ << std::make_tuple(id, row.name, bytea_text(row.data));
  } else if (writes_id_ || has_name_) {
    *copy_ << std::make_tuple(writes_id_ ? id : row.name, bytea_text(row.data));
  } else {
    *copy_ << std::make_tuple(bytea_text(row.data));
  }
}

std::string TableWriter::commit() {
  if (rows_ == 0) throw std::runtime_error("none of the files could be read");
  if (copy_) copy_->complete();
  copy_.reset();
  if (has_integer_ids_) {
    // Where the id is an identity or a serial, later inserts must not meet the loaded ids.
    transaction_.exec(
        fmt::format("SELECT setval(sequence, greatest(nextval(sequence), (SELECT max({})::bigint FROM {}))) "
                    "FROM pg_get_serial_sequence({}, (parse_ident({}))[1]) AS sequence WHERE sequence IS NOT NULL",
                    columns_.id, table_, transaction_.quote(table_), transaction_.quote(columns_.id)));
  }
  if (kind_ && is_owner_) {
    transaction_.exec(
        fmt::format("COMMENT ON COLUMN {}.{} IS {}", table_, columns_.data, transaction_.quote(comment_for(*kind_))));
  }
  check_for_signal();
  transaction_.commit();
  return fmt::format("Loaded {} row{} into {}{}.", rows_, rows_ == 1 ? "" : "s", table_,
                     next_id_ ? fmt::format(", with ids from {} to {}", *next_id_ - rows_, *next_id_ - 1) : "");
}

}  // namespace minima::cli
