// Looks files up in a table, by queries that an index can serve.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "cli/commands.hpp"
#include "cli/csv_output.hpp"
#include "cli/database.hpp"
#include "cli/formats/files.hpp"
#include "cli/formats/text.hpp"
#include "cli/question.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

constexpr const char* kNearestByDefault = "10";

class FileLookup {
 public:
  FileLookup(Database& database, const Table& table, const Question& question)
      : database_(&database),
        table_(&table),
        options_(&question.options),
        is_of_audio_(question.is_of_audio()),
        times_(question, {"offset_a", "offset_b"}),
        // Whole vectors need no expression, unless the table has an index of their packed form.
        takes_column_(options_->vectors &&
                      (table.data.as_data.holds_floats()
                           ? table.as_floats
                           : table.data.as_data.holds_hashes() && table.data.as_data.bits > 0 && !table.as_floats) &&
                      !has_index("pg_get_expr(indexprs, indrelid) ~ '(pack|to_bytes)[(]'")) {}

  [[nodiscard]] std::string header() const {
    return fmt::format("file,id,distance{}{}{}\n", options_->vectors ? "" : ",offset_a,offset_b", times_.titles(),
                       table_->has_name ? ",name" : "");
  }

  [[nodiscard]] std::string lines_for(const Row& row) const {
    if (!row.data) return "";
    const std::string name = row.name.value_or("");
    if (is_of_audio_ && static_cast<double>(row.data->bytes.size()) < std::strtod(options_->size.c_str(), nullptr)) {
      warn(fmt::format(
          "{} is shorter than a slice of {} bytes, and matches nothing. A smaller --seconds takes shorter sound.", name,
          options_->size));
      return "";
    }
    const std::string value = value_of(*row.data);
    const pqxx::result matches = database_->run(options_->vectors ? by_vectors(value) : by_slices(value));
    std::string lines;
    std::size_t place = 0;
    for (const auto& match : matches) {
      lines += text_field(name) + "," + id_field(match[0].c_str());
      for (auto column = decltype(match.size()){2}; column < match.size(); ++column)
        lines.append(",").append(match[column].c_str());
      lines += times_.fields_of(matches, place++);
      if (table_->has_name) lines += "," + (match[1].is_null() ? "" : text_field(match[1].c_str()));
      lines += '\n';
    }
    return lines;
  }

  // Empty if the table has an index, or none would serve.
  [[nodiscard]] std::string missing_index() const {
    const DataColumn& column = table_->data.as_data;
    const bool is_bytea = !takes_column_ && (column.form == DataColumn::Form::bytea || begins(operand(), "minima."));
    if (!(is_bytea || takes_column_) || has_index("true")) return "";
    const bool is_cast = takes_column_ && column.form == DataColumn::Form::pgvector;
    return fmt::format("CREATE INDEX ON {} USING minima ({}{})", table_->name,
                       is_cast ? "(" + operand() + ")" : operand(),
                       is_bytea && table_->as_floats ? " minima.float_ops" : "");
  }

 private:
  [[nodiscard]] bool has_index(const char* condition) const {
    return !database_
                ->run(fmt::format(
                    "SELECT FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam "
                    "WHERE indrelid = {}::regclass AND amname = 'minima' AND {}",
                    database_->literal(table_->name), condition))
                .empty();
  }

  [[nodiscard]] std::string operand(const std::string& sql) const {
    if (!takes_column_) return table_->operand(sql);
    return table_->data.as_data.form == DataColumn::Form::pgvector ? sql + "::real[]" : sql;
  }
  [[nodiscard]] std::string operand() const { return operand(table_->columns.data); }

  [[nodiscard]] std::string value_of(const Value& value) const {
    const DataColumn& column = table_->data.as_data;
    if (options_->vectors && column.form != DataColumn::Form::bytea) {
      const DataColumn form = column.form == DataColumn::Form::other ? DataColumn{DataColumn::Form::doubles} : column;
      return operand(database_->literal(text_for(form, value)) + "::" + table_->data.type);
    }
    if (!common_kind(table_->kind, value.kind)) {
      throw BadFile(
          fmt::format("it holds {}, but {} holds {}", words_for(value.kind), table_->name, words_for(table_->kind)));
    }
    const std::string bytes = database_->literal(text_for({}, value)) + "::bytea";
    return value.kind == Kind::uint8 && table_->as_floats ? uint8_as_floats(bytes) : bytes;
  }

  // The rows that pass `condition`, as id, name and data. The limit is left out where `condition` bounds them.
  [[nodiscard]] std::string nearest(const std::string& condition, const std::string& order, bool is_bounded) const {
    const std::string k = options_->k.empty() && !is_bounded ? kNearestByDefault : options_->k;
    return fmt::format("(SELECT {} AS id, {} AS name, {} AS data FROM {} WHERE {} ORDER BY {}, {} LIMIT {}) AS found",
                       table_->columns.id, table_->has_name ? table_->columns.name : "NULL", operand(), table_->name,
                       condition, order, table_->columns.id, k.empty() ? "ALL" : database_->literal(k));
  }

  [[nodiscard]] std::string by_slices(const std::string& value) const {
    const std::string options = slice_arguments(*database_, *options_);
    const auto call = [&](const char* function, const std::string& data, const std::string& more) {
      return fmt::format("minima.{}({}, {}{}{})", function, value, data, options, more);
    };
    const bool has_limit = !options_->max_distance.empty();
    std::string condition =
        has_limit ? call("slices_within", operand(), ", max_distance => " + database_->literal(options_->max_distance))
                  : "true";
    if (is_of_audio_) condition += fmt::format(" AND length({}) >= {}", operand(), database_->literal(options_->size));
    return fmt::format("SELECT id, name, m.* FROM {}, {} AS m WHERE distance IS NOT NULL ORDER BY distance, id",
                       nearest(condition, call("slice_distance", operand(), ""), has_limit),
                       call("slice_match", "data", ""));
  }

  [[nodiscard]] std::string by_vectors(const std::string& value) const {
    const std::map<std::string, std::string> functions{
        {"", "cosine_distance"}, {"cosine", "cosine_distance"},   {"l2", "l2_distance"},
        {"l1", "l1_distance"},   {"hamming", "hamming_distance"}, {"inner_product", "negative_inner_product"}};
    const auto function = functions.find(options_->metric);
    if (function == functions.end())
      throw UsageError("with --vectors, --metric is cosine, l2, l1, inner_product or hamming");
    const auto call = [&](const std::string& data) {
      return fmt::format("minima.{}({}, {})", function->second, data, value);
    };
    return fmt::format(
        "SELECT id, name, distance FROM {}, LATERAL (SELECT {} AS distance) AS d WHERE distance <= {} ORDER BY "
        "distance, id",
        nearest("true", call(operand()), false), call("data"),
        database_->literal(options_->max_distance.empty() ? "infinity" : options_->max_distance));
  }

  Database* database_;
  const Table* table_;
  const SearchOptions* options_;
  bool is_of_audio_;
  Times times_;
  bool takes_column_;
};

}  // namespace

void find(const Server& server, SearchOptions search, LoadOptions files) {
  const Listing listing = list_files(files.paths);
  Database database(server);
  search.of_fingerprints = files.has_fingerprints();
  const Question question = prepare_question(database, Goal::find, search);
  if (!question.source.table) throw UsageError("name a table");
  const Table& table = *question.source.table;
  if (files.format.empty() && table.kind == Kind::fingerprints) files.format = "audio";
  files.columns = search.columns;

  const FileLookup lookup(database, table, question);
  if (const std::string statement = lookup.missing_index(); !statement.empty())
    warn("each lookup reads the whole table. For fast ones, run: " + statement);
  write_all(STDOUT_FILENO, lookup.header(), "the results");
  Reading reading{files,
                  [&](std::string_view text) {
                    pqxx::nontransaction transaction(database.connection());
                    return parse_fingerprint(transaction, text);
                  },
                  table.data.as_data};
  reading.can_number_rows = true;
  std::vector<const File*> all;
  all.reserve(listing.files.size());
  for (const File& file : listing.files) all.push_back(&file);
  read_files(all, reading, [&](const File& /*file*/, const Row& row) {
    write_all(STDOUT_FILENO, lookup.lines_for(row), "the results");
  });
  if (reading.unreadable_files == all.size())
    throw std::runtime_error("none of the files could be read as audio; --format names another kind");
}

}  // namespace minima::cli
