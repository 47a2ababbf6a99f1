#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/progress.hpp"
#include "cli/question.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

std::string csv_header(const pqxx::result& batch, const Names& a, const Names& b) {
  std::string line;
  for (auto column = decltype(batch.columns()){0}; column < batch.columns(); ++column) {
    line.append(column == 0 ? "" : ",").append(batch.column_name(column));
  }
  return line + (a.exist() ? ",name_a" : "") + (b.exist() ? ",name_b" : "") + '\n';
}

// The columns are numbers, and the first two are id_a and id_b.
void append_csv(std::string& text, const pqxx::result& batch, const Names& a, const Names& b) {
  for (const auto& row : batch) {
    for (const auto& field : row) text.append(field.c_str()).append(",");
    if (a.exist()) text.append(a.field_of(row[0].c_str())).append(",");
    if (b.exist()) text.append(b.field_of(row[1].c_str())).append(",");
    text.back() = '\n';
  }
}

void print_csv(Database& database, const Question& question, const std::string& function, ProgressBar& bar) {
  Snapshot transaction(database.connection());
  const Names a(transaction, question.source);
  const std::optional<Names> others =
      question.against ? std::make_optional<Names>(transaction, *question.against) : std::nullopt;
  const Names& b = others ? *others : a;

  bool first = true;
  const std::string query = fmt::format("SELECT * FROM minima.{}({})", function, question.arguments);
  read_batches(transaction, query, 10'000, [&](const pqxx::result& batch) {
    std::string text = std::exchange(first, false) ? csv_header(batch, a, b) : "";
    append_csv(text, batch, a, b);
    bar.hide_during([&] { write_all(STDOUT_FILENO, text, "the results"); });
  });
}

}  // namespace

void search(const Server& server, Goal goal, const SearchOptions& options) {
  if (options.vectors && goal == Goal::pairs && options.max_distance.empty()) {
    throw UsageError("pairs of --vectors need --max-distance");
  }
  Database database(server);
  const Question question = prepare_question(database, options);
  const std::string function =
      fmt::format("{}_{}", options.vectors ? "vector" : "slice", goal == Goal::pairs ? "pairs" : "neighbors");
  std::optional<ProgressBar> bar(std::in_place, server, database.connection().backendpid());
  if (options.into.empty()) {
    print_csv(database, question, function, *bar);
    return;
  }
  const std::string table = database.table_name(options.into);
  const std::string finished_rows =
      fmt::format("SELECT rows FROM minima.jobs WHERE target = to_regclass({})::text AND finished IS NOT NULL",
                  database.literal(table));
  const bool was_finished = !database.run(finished_rows).empty();
  database.run(fmt::format("CALL minima.store_{}({}, {})", function, database.literal(table), question.arguments));
  bar.reset();
  if (was_finished) {
    say(fmt::format("{} was finished earlier, and is left as it is. To search again, drop it.", table));
  } else {
    say(fmt::format("{} has all {} rows.", table, database.value(finished_rows)));
  }
}

}  // namespace minima::cli
