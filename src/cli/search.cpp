#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "cli/commands.hpp"
#include "cli/csv_output.hpp"
#include "cli/database.hpp"
#include "cli/notices.hpp"
#include "cli/progress.hpp"
#include "cli/question.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// The first two columns of every result are ids, and the rest are numbers. Names come after them.
struct NameColumn {
  const char* title;
  const Names* names;
  int id_column;
};

std::string csv_header(const pqxx::result& batch, const std::vector<NameColumn>& names) {
  std::string line;
  for (auto column = decltype(batch.columns()){0}; column < batch.columns(); ++column) {
    line.append(column == 0 ? "" : ",").append(batch.column_name(column));
  }
  for (const NameColumn& name : names) line.append(",").append(name.title);
  return line + '\n';
}

void append_csv(std::string& text, const pqxx::result& batch, const std::vector<NameColumn>& names) {
  for (const auto& row : batch) {
    for (const auto& field : row) text.append(field.num() < 2 ? id_field(field.c_str()) : field.c_str()).append(",");
    for (const NameColumn& name : names) text.append(name.names->field_of(row[name.id_column].c_str())).append(",");
    text.back() = '\n';
  }
}

void print_csv(Database& database, Goal goal, const Question& question, const std::string& function, ProgressBar& bar) {
  Snapshot transaction(database.connection());
  const Names a(transaction, question.source);
  const std::optional<Names> others =
      question.against ? std::make_optional<Names>(transaction, *question.against) : std::nullopt;
  const Names& b = others ? *others : a;
  std::vector<NameColumn> names;
  if (a.exist()) names.push_back({goal == Goal::groups ? "name" : "name_a", &a, 0});
  if (b.exist() && goal != Goal::groups) names.push_back({"name_b", &b, 1});

  bool first = true;
  const std::string query =
      "SELECT * FROM " + question.call_of(function) + (goal == Goal::groups ? " ORDER BY group_id, id" : "");
  read_batches(transaction, query, 10'000, [&](const pqxx::result& batch) {
    std::string text = std::exchange(first, false) ? csv_header(batch, names) : "";
    append_csv(text, batch, names);
    bar.hide_during(STDOUT_FILENO, [&] { write_all(STDOUT_FILENO, text, "the results"); });
  });
}

std::string function_for(Goal goal, const SearchOptions& options) {
  constexpr std::array kGoalNames{"pairs", "neighbors", "groups", "overlaps"};
  return fmt::format("{}_{}", options.vectors ? "vector" : "slice", kGoalNames.at(static_cast<std::size_t>(goal)));
}

}  // namespace

void search(const Server& server, Goal goal, const SearchOptions& options) {
  Database database(server);
  const Question question = prepare_question(database, goal, options);
  const std::string function = function_for(goal, options);
  database.require_function(options.into.empty() ? function : "store_" + function);
  std::optional<ProgressBar> bar(share_of_call(server, database.connection().backendpid()));
  std::optional<NoticePrinter> notices(std::in_place, database.connection(), *bar);
  if (options.into.empty()) {
    print_csv(database, goal, question, function, *bar);
    return;
  }
  const std::string table = database.sql_name(options.into);
  const std::string finished_rows =
      fmt::format("SELECT rows FROM minima.jobs WHERE target = to_regclass({})::text AND finished IS NOT NULL",
                  database.literal(table));
  const bool was_finished = !database.run(finished_rows).empty();
  if (was_finished) notices.reset();  // the server would say the same
  database.run(fmt::format("CALL minima.store_{}({}, {})", function, database.literal(table), question.arguments));
  notices.reset();
  bar.reset();
  if (was_finished) {
    say(fmt::format("{} was finished earlier, and is left as it is. To search again, drop it.", table));
  } else {
    say(fmt::format("{} has all {} rows.", table, database.value(finished_rows)));
  }
}

}  // namespace minima::cli
