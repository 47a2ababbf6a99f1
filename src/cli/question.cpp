#include "cli/question.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "cli/formats/fpcalc.hpp"
#include "cli/formats/text.hpp"
#include "cli/kinds.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

void check_kind(const std::string& table, Kind kind, const SearchOptions& options) {
  const bool of_floats = options.vectors && options.metric != "hamming";
  const char* advice = nullptr;
  if (kind == Kind::floats && !options.vectors) {
    advice =
        "Slices would compare their bytes, not their values. Give --vectors to compare them whole; for windows of "
        "a signal, use minima.series_motifs or series_discords in SQL";
  } else if (kind == Kind::floats && !of_floats) {
    advice = "--metric hamming would compare their bits, not their values";
  } else if ((kind == Kind::bytes || kind == Kind::fingerprints) && of_floats) {
    advice =
        "--vectors would read them as floats. Compare slices with --size, or all bits with --vectors --metric hamming";
  }
  if (advice != nullptr) throw std::runtime_error(fmt::format("{} holds {}. {}", table, words_for(kind), advice));
}

Kind kind_of_column(const Column& data) {
  if (data.as_data.holds_floats()) return Kind::floats;
  if (data.as_data.holds_hashes()) return Kind::bytes;
  return kind_in(data.comment)
      .value_or(data.as_data.form == DataColumn::Form::items ? Kind::fingerprints : Kind::files);
}

Table inspect_table(Database& database, const std::string& given_table, const Columns& given_columns) {
  const std::string table = database.sql_name(given_table);
  const Columns columns = database.sql_names(given_columns);
  pqxx::nontransaction transaction(database.connection());
  transaction.exec(fmt::format("SELECT FROM {} LIMIT 0", table));  // for a plain error if it is not there
  const Description description = describe(transaction, table);
  const Column* const data = description.find(columns.data);
  if (data == nullptr || description.find(columns.id) == nullptr) {
    throw std::runtime_error(fmt::format("{} has no column {}; name the one to use with {}", table,
                                         data != nullptr ? columns.id : columns.data,
                                         data != nullptr ? "--id" : "--data"));
  }
  const Column* const name = description.find(columns.name);
  return {table, columns, kind_of_column(*data), name != nullptr && name->is_readable, description, *data, false};
}

Source table_source(Table table, const SearchOptions& options) {
  check_kind(table.name, table.kind, options);
  table.as_floats = options.vectors && options.metric != "hamming";
  const bool is_converted = table.kind == Kind::uint8 && table.as_floats;
  return {fmt::format("SELECT {}, {} FROM {}", table.columns.id, is_converted ? table.operand() : table.columns.data,
                      table.name),
          table};
}

std::string named_argument(Database& database, const char* name, const std::string& value) {
  return value.empty() ? "" : fmt::format(", {} => {}", name, database.literal(value));
}

// Floats and hashes are compared whole, and hashes by their bits.
void default_to_whole_rows(Goal goal, const Table& table, SearchOptions& options) {
  const bool of_hashes = table.data.as_data.holds_hashes();
  const bool of_slices =
      goal == Goal::overlaps || goal == Goal::matrix || options.seeded ||
      !(options.size + options.seconds + options.shift + options.lags + options.min_activity).empty();
  if (!of_slices && (of_hashes || table.kind == Kind::floats)) options.vectors = true;
  if (of_hashes && options.vectors && options.metric.empty()) options.metric = "hamming";
}

// Those of minima.shares_audio.
void default_to_fingerprints(Goal goal, SearchOptions& options) {
  const auto fill = [](std::string& option, const std::string& value) {
    if (option.empty()) option = value;
  };
  const double seconds = options.seconds.empty() ? 10 : std::strtod(options.seconds.c_str(), nullptr);
  const double items = std::floor((kItemsPerSecond * seconds) - kLeadInItems);
  if (!(seconds >= 3))
    throw UsageError(
        "--seconds must be at least 3, since a fingerprint starts only then");  // NOLINT(readability-simplify-boolean-expr):
                                                                                // for NaN
  fill(options.size, fmt::format("{:.0f}", 4 * items));
  fill(options.shift, "4");
  fill(options.metric, "hamming");
  fill(options.min_activity, "17");
  if (options.metric == "hamming" && goal != Goal::neighbors && goal != Goal::matrix) fill(options.max_distance, "1");
}

// A query may end with a semicolon and a comment.
std::string as_subquery(std::string_view query) {
  const std::size_t semicolon = query.rfind(';');
  const std::string_view rest = trimmed(query.substr(semicolon + 1));
  const bool is_last = rest.empty() || (begins(rest, "--") && rest.find_first_of("'\n") == std::string_view::npos);
  return fmt::format("({}\n) AS given (id, data)", is_last ? query.substr(0, semicolon) : query);
}

std::string with_bytes(Database& database, const std::string& query) {
  const std::string rows = as_subquery(query);
  const bool is_bytea =
      database.value(fmt::format("SELECT pg_typeof(coalesce((SELECT data FROM {} LIMIT 0), NULL))", rows)) == "bytea";
  return fmt::format("SELECT id, {} AS data FROM {}", is_bytea ? "data" : "minima.to_bytes(data)", rows);
}

// A fingerprint that is shorter than a slice would be compared whole, and be close to nearly everything. Returns how
// many there are. Without any, the query stays as it is.
std::int64_t leave_out_short(Database& database, Source& source, const std::string& size) {
  const std::string rows = fmt::format("FROM ({}) AS prints WHERE length(data)", with_bytes(database, source.query));
  const std::int64_t count = std::stoll(
      database.value(fmt::format("SELECT count(*) {} BETWEEN 1 AND {}::int - 1", rows, database.literal(size))));
  if (count > 0) source.query = fmt::format("SELECT id, data {} >= {}", rows, database.literal(size));
  return count;
}

void leave_out_short(Database& database, Goal goal, Question& question) {
  const std::string& size = question.options.size;
  question.all_prints = with_bytes(database, question.source.query);
  const std::int64_t count = leave_out_short(database, question.source, size) +
                             (question.against ? leave_out_short(database, *question.against, size) : 0);
  if (count == 0 || goal == Goal::groups) return;  // which finds the copies of these too
  warn(fmt::format(
      "{} fingerprint{} shorter than a slice of {} bytes, and left out. A smaller --seconds takes shorter sound.",
      count, count == 1 ? " is" : "s are", size));
}

// Otherwise each row is one slice, and the shift makes no difference.
bool has_rows_longer_than(Database& database, const Source& source, const std::string& size) try {
  return !database
              .run(fmt::format("SELECT FROM ({}) AS given WHERE length(data) > {} LIMIT 1",
                               with_bytes(database, source.query), database.literal(size)))
              .empty();
} catch (const pqxx::sql_error&) {
  return false;  // the search says better what is wrong with the query
}

void warn_of_offsets(Database& database, Goal goal, const Question& question) {
  const SearchOptions& options = question.options;
  if (options.vectors || options.seeded || !options.shift.empty() || std::strtod(options.size.c_str(), nullptr) <= 1)
    return;
  if (goal != Goal::find && !has_rows_longer_than(database, question.source, options.size) &&
      !(question.against && has_rows_longer_than(database, *question.against, options.size)))
    return;
  warn(
      fmt::format("only slices at offsets that are multiples of {} are compared, so a match that starts elsewhere is "
                  "missed. --shift 1 compares all offsets, and --shift 4 all items of a fingerprint.",
                  options.size));
}

void check_required(Goal goal, const SearchOptions& options, const std::optional<Table>& table) {
  if (options.size.empty() && !options.vectors) {
    std::string advice =
        "give --size, the bytes in a slice; pairs, neighbors and groups also take --vectors for whole rows";
    if (table && table->kind == Kind::files) {
      advice += fmt::format(
          ". If {0} holds audio fingerprints, this gives it their defaults: "
          "COMMENT ON COLUMN {0}.{1} IS '{2}'",
          table->name, table->columns.data, comment_for(Kind::fingerprints));
    }
    throw UsageError(advice);
  }
  if (!options.max_distance.empty()) return;
  if (goal == Goal::groups) throw UsageError("groups need --max-distance");
  if (goal == Goal::overlaps) throw UsageError("overlaps need --max-distance");
  if (goal == Goal::pairs && options.vectors) throw UsageError("pairs of --vectors need --max-distance");
}

std::string key_type_of(Database& database, const std::string& query) {
  return database.value(fmt::format(
      "SELECT CASE WHEN type NOT IN ('int2', 'int4', 'int8') THEN type END FROM minima._id_type({}) AS type",
      database.literal(query)));
}

}  // namespace

std::string uint8_as_floats(const std::string& bytes) {
  return fmt::format("minima.pack(minima.unpack({}, 'uint8'))", bytes);
}

// A float8[] keeps its precision, and an integer its 32 bits.
std::string Table::operand(const std::string& sql) const {
  using Form = DataColumn::Form;
  if (data.as_data.form == Form::bytea) return kind == Kind::uint8 && as_floats ? uint8_as_floats(sql) : sql;
  if (data.as_data.form == Form::doubles || data.type == "integer") return sql;
  if (!as_floats) return fmt::format("minima.to_bytes({})", sql);
  return data.as_data.holds_floats() ? fmt::format("minima.pack({}::real[])", sql) : sql + "::float8[]";
}

std::string slice_arguments(Database& database, const SearchOptions& options) {
  const std::string usual_shift = options.seeded ? "4" : options.size;
  return named_argument(database, "size", options.size) +
         named_argument(database, "shift", options.shift.empty() ? usual_shift : options.shift) +
         named_argument(database, "metric", options.metric) + named_argument(database, "lags", options.lags) +
         named_argument(database, "min_activity", options.min_activity) +
         named_argument(database, "seeded", options.seeded ? "true" : "");
}

std::string Question::call_of(const std::string& function, const std::string& its_arguments) const {
  return key_type.empty() ? fmt::format("minima.{}({})", function, its_arguments)
                          : fmt::format("minima.{}_by(NULL::{}, {})", function, key_type, its_arguments);
}

Question prepare_question(Database& database, Goal goal, SearchOptions options) {
  if (options.table.empty() && options.query.empty()) throw UsageError("name a table, or give --query");
  database.require_extension();
  if (!options.device.empty()) database.run("SET minima.device = " + database.literal(options.device));
  if (!options.threads.empty()) database.run("SET minima.threads = " + database.literal(options.threads));

  Question question{{options.query}, {}, "", {}, "", ""};
  if (!options.table.empty()) {
    const Table table = inspect_table(database, options.table, options.columns);
    default_to_whole_rows(goal, table, options);
    options.of_fingerprints = options.of_fingerprints || table.kind == Kind::fingerprints;
    question.source = table_source(table, options);
  }
  if (!options.against.empty())
    question.against = table_source(inspect_table(database, options.against, options.columns), options);
  if (!options.against_query.empty()) question.against = Source{options.against_query};
  options.of_fingerprints = options.of_fingerprints || !options.seconds.empty();
  if (options.of_fingerprints && !options.vectors) default_to_fingerprints(goal, options);
  check_required(goal, options, question.source.table);
  question.options = options;
  question.key_type = key_type_of(database, question.source.query);
  warn_of_offsets(database, goal, question);
  if (question.is_of_audio() && goal != Goal::find) leave_out_short(database, goal, question);
  question.arguments = "query => " + database.literal(question.source.query) +
                       named_argument(database, "against", question.against ? question.against->query : "") +
                       slice_arguments(database, options) + named_argument(database, "k", options.k) +
                       named_argument(database, "max_distance", options.max_distance) +
                       named_argument(database, "parts", options.parts);
  return question;
}

}  // namespace minima::cli
