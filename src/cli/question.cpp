#include "cli/question.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "cli/kinds.hpp"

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

Source table_source(Database& database, const std::string& given_table, const SearchOptions& options) {
  const std::string table = database.sql_name(given_table);
  const Columns columns = database.sql_names(options.columns);
  pqxx::nontransaction transaction(database.connection());
  transaction.exec(fmt::format("SELECT FROM {} LIMIT 0", table));  // for a plain error if it is not there
  const std::optional<Column> data = find_column(transaction, table, columns.data);
  if (!data || !find_column(transaction, table, columns.id)) {
    throw std::runtime_error(fmt::format("{} has no column {}; name the one to use with {}", table,
                                         data ? columns.id : columns.data, data ? "--id" : "--data"));
  }
  const Kind kind = kind_in(data->comment).value_or(data->type == "integer[]" ? Kind::fingerprints : Kind::files);
  check_kind(table, kind, options);

  const bool of_floats = options.vectors && options.metric != "hamming";
  const std::string values = kind == Kind::uint8 && of_floats ? as_floats(columns.data) : columns.data;
  const std::string converted = of_floats ? "minima.pack(" + values + "::real[])" : "minima.to_bytes(" + values + ")";
  const std::optional<Column> name = find_column(transaction, table, columns.name);
  return {fmt::format("SELECT {}, {} FROM {}", columns.id, values, table),
          Table{table, columns, kind, name && name->is_readable, data->type == "bytea" ? values : converted}};
}

std::string named_argument(Database& database, const char* name, const std::string& value) {
  return value.empty() ? "" : fmt::format(", {} => {}", name, database.literal(value));
}

// Eight seconds of sound at every offset, without silence. docs/client.md gives the reasons.
void default_to_fingerprints(Goal goal, SearchOptions& options) {
  const auto fill = [](std::string& option, const char* value) {
    if (option.empty()) option = value;
  };
  fill(options.size, "264");
  fill(options.shift, "4");
  fill(options.metric, "hamming");
  fill(options.min_activity, "17");
  if (options.metric == "hamming" && goal != Goal::neighbors && goal != Goal::matrix) fill(options.max_distance, "1");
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

// An extension of 0.1.0 has integer keys alone.
std::string key_type_of(Database& database, const std::string& query) {
  if (!database.has_function("_id_type")) return "";
  return database.value(fmt::format(
      "SELECT CASE WHEN type NOT IN ('int2', 'int4', 'int8') THEN type END FROM minima._id_type({}) AS type",
      database.literal(query)));
}

}  // namespace

std::string as_floats(const std::string& bytes) {
  return fmt::format("minima.pack(minima.unpack({}, 'uint8'))", bytes);
}

std::string slice_arguments(Database& database, const SearchOptions& options) {
  const std::string usual_shift = options.seeded ? "4" : options.size;
  return named_argument(database, "size", options.size) +
         named_argument(database, "shift", options.shift.empty() ? usual_shift : options.shift) +
         named_argument(database, "metric", options.metric) + named_argument(database, "lags", options.lags) +
         named_argument(database, "min_activity", options.min_activity) +
         named_argument(database, "seeded", options.seeded ? "true" : "");
}

std::string Question::call_of(const std::string& function) const {
  return key_type.empty() ? fmt::format("minima.{}({})", function, arguments)
                          : fmt::format("minima.{}_by(NULL::{}, {})", function, key_type, arguments);
}

Question prepare_question(Database& database, Goal goal, SearchOptions options) {
  if (options.table.empty() && options.query.empty()) throw UsageError("name a table, or give --query");
  database.require_extension();
  database.run("SELECT minima.version()");  // loads the module, which then checks the settings
  if (!options.device.empty()) database.run("SET minima.device = " + database.literal(options.device));
  if (!options.threads.empty()) database.run("SET minima.threads = " + database.literal(options.threads));

  Question question;
  question.source = options.table.empty() ? Source{options.query} : table_source(database, options.table, options);
  if (!options.against.empty()) question.against = table_source(database, options.against, options);
  if (!options.against_query.empty()) question.against = Source{options.against_query};
  const std::optional<Table>& table = question.source.table;
  if (table && table->kind == Kind::fingerprints) options.of_fingerprints = true;
  if (options.of_fingerprints && !options.vectors) default_to_fingerprints(goal, options);
  check_required(goal, options, table);
  if (options.seeded) database.require_function("slices_within");  // of the release that brought seeds
  question.key_type = key_type_of(database, question.source.query);
  question.arguments = "query => " + database.literal(question.source.query) +
                       named_argument(database, "against", question.against ? question.against->query : "") +
                       slice_arguments(database, options) + named_argument(database, "k", options.k) +
                       named_argument(database, "max_distance", options.max_distance) +
                       named_argument(database, "parts", options.parts);
  question.options = std::move(options);
  return question;
}

}  // namespace minima::cli
