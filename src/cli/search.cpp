#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "cli/commands.hpp"
#include "cli/csv_output.hpp"
#include "cli/database.hpp"
#include "cli/groups.hpp"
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

std::vector<std::string> column_names(const pqxx::result& batch) {
  std::vector<std::string> names;
  for (auto column = decltype(batch.columns()){0}; column < batch.columns(); ++column)
    names.emplace_back(batch.column_name(column));
  return names;
}

std::string csv_lines(const pqxx::result& batch, const Question& question, const std::vector<NameColumn>& names,
                      bool with_header) {
  const std::vector<std::string> columns = column_names(batch);
  const Times times(question, columns);
  std::string text;
  if (with_header) {
    text = fmt::format("{}{}", fmt::join(columns, ","), times.titles());
    for (const NameColumn& name : names) text.append(",").append(name.title);
    text += '\n';
  }
  std::size_t place = 0;
  for (const auto& row : batch) {
    for (const auto& field : row)
      text.append(field.num() == 0 ? "" : ",").append(field.num() < 2 ? id_field(field.c_str()) : field.c_str());
    text += times.fields_of(batch, place++);
    for (const NameColumn& name : names) text.append(",").append(name.names->field_of(row[name.id_column].c_str()));
    text += '\n';
  }
  return text;
}

void print_csv(Database& database, const Question& question, const std::string& function, ProgressBar& bar) {
  Snapshot transaction(database.connection());
  const Names a(transaction, question.source);
  const std::optional<Names> others =
      question.against ? std::make_optional<Names>(transaction, *question.against) : std::nullopt;
  const Names& b = others ? *others : a;
  std::vector<NameColumn> names;
  if (a.exist()) names.push_back({"name_a", &a, 0});
  if (b.exist()) names.push_back({"name_b", &b, 1});

  bool first = true;
  read_batches(transaction, "SELECT * FROM " + question.call_of(function), 10'000, [&](const pqxx::result& batch) {
    const std::string text = csv_lines(batch, question, names, std::exchange(first, false));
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
  const std::string function = function_for(goal, question.options);
  std::optional<ProgressBar> bar(share_of_call(server, database.connection().backendpid()));
  std::optional<NoticePrinter> notices(std::in_place, database.connection(), *bar);
  if (goal == Goal::groups) {
    print_groups(database, question, function, *bar);
    return;
  }
  if (options.into.empty()) {
    print_csv(database, question, function, *bar);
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
