#include "cli/question.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace minima::cli {
namespace {

Source source_of(Database& database, const std::string& given_table, const std::string& query) {
  if (given_table.empty()) return {query, ""};
  const std::string table = database.table_name(given_table);
  const bool has_names =
      !database
           .run(fmt::format("SELECT FROM pg_attribute WHERE attrelid = to_regclass({0}) AND attname = 'name' "
                            "AND has_column_privilege(attrelid, attnum, 'SELECT')",
                            database.literal(table)))
           .empty();
  database.run(fmt::format("SELECT id, data FROM {} LIMIT 0", table));  // for a plain error if it is not there
  return {"SELECT id, data FROM " + table, has_names ? table : ""};
}

}  // namespace

Question prepare_question(Database& database, const SearchOptions& options) {
  if (options.table.empty() && options.query.empty()) throw UsageError("name a table, or give --query");
  if (options.size.empty() && !options.vectors) {
    throw UsageError("give --size, the bytes in a slice; pairs and neighbors also take --vectors for floats");
  }
  database.require_extension();
  database.run("SELECT minima.version()");  // loads the module, which then checks the settings
  if (!options.device.empty()) database.run("SET minima.device = " + database.literal(options.device));
  if (!options.threads.empty()) database.run("SET minima.threads = " + database.literal(options.threads));

  Question question;
  question.source = source_of(database, options.table, options.query);
  question.arguments = "query => " + database.literal(question.source.query);
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) question.arguments += fmt::format(", {} => {}", name, database.literal(value));
  };
  if (!options.against.empty() || !options.against_query.empty()) {
    question.against = source_of(database, options.against, options.against_query);
    add("against", question.against->query);
  }
  add("size", options.size);
  add("shift", options.shift.empty() ? options.size : options.shift);
  add("k", options.k);
  add("max_distance", options.max_distance);
  add("metric", options.metric);
  add("lags", options.lags);
  add("min_activity", options.min_activity);
  add("parts", options.parts);
  return question;
}

Names::Names(pqxx::transaction_base& transaction, const Source& source) : exist_(!source.named_table.empty()) {
  if (!exist_) return;
  read_batches(transaction, "SELECT id, name FROM " + source.named_table, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) by_id_.emplace(row[0].c_str(), row[1].c_str());
  });
}

std::string Names::field_of(const std::string& id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end() || found->second.empty()) return "";
  // A spreadsheet would run a name that starts like a formula.
  std::string field = found->second.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char character : found->second) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

}  // namespace minima::cli
