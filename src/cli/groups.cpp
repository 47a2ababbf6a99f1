#include "cli/groups.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "cli/copies.hpp"
#include "cli/csv_output.hpp"
#include "cli/members.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// In the order of their ids, which for the client's integers is also that of their loads.
std::vector<Member> read_rows_of(Snapshot& transaction, const Table& table) {
  std::vector<Member> rows;
  const std::string query = fmt::format("SELECT {0}, {1}, {2} FROM {3} ORDER BY {0}", table.columns.id,
                                        table.has_name ? table.columns.name : "NULL",
                                        has_readable_origins(table) ? kOriginColumn : "NULL", table.name);
  read_batches(transaction, query, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) rows.push_back({row[0].c_str(), row[1].c_str(), row[2].c_str()});
  });
  return rows;
}

std::vector<Group> read_groups(Snapshot& transaction, const std::string& call) {
  std::vector<Group> groups;
  const std::string query =
      fmt::format("SELECT id, group_id, rank() OVER (ORDER BY id) FROM {} ORDER BY group_id, id <> group_id, id", call);
  read_batches(transaction, query, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) {
      if (groups.empty() || groups.back().front().id != row[1].c_str()) groups.emplace_back();
      groups.back().push_back({row[0].c_str(), "", "", row[2].as<std::size_t>()});
    }
  });
  return groups;
}

void name_members(std::vector<Group>& groups, const std::vector<Member>& rows) {
  std::unordered_map<std::string_view, Member*> by_id;
  for (Group& group : groups) {
    for (Member& member : group) by_id.emplace(member.id, &member);
  }
  for (const Member& row : rows) {
    const auto found = by_id.find(row.id);
    if (found == by_id.end()) continue;
    found->second->name = row.name;
    found->second->origin = row.origin;
  }
}

}  // namespace

void print_groups(Database& database, const Question& question, const std::string& function, ProgressBar& bar) {
  Snapshot transaction(database.connection());
  std::optional<Copies> copies;
  if (question.is_of_audio()) copies.emplace(transaction, question);
  std::vector<Group> groups = copies ? copies->chains() : read_groups(transaction, question.call_of(function));
  const std::optional<Table>& table = question.source.table;
  if (table && (table->has_name || has_readable_origins(*table))) {
    const std::vector<Member> rows = read_rows_of(transaction, *table);
    name_members(groups, rows);
    for (const std::string& warning : keep_separate_files(groups, rows, *table))
      bar.hide_during(STDERR_FILENO, [&] { warn(warning); });
  }
  if (copies) groups = copies->split(groups);
  std::sort(groups.begin(), groups.end(),
            [](const Group& a, const Group& b) { return a.front().rank < b.front().rank; });

  const bool has_names = table && table->has_name;
  std::string text = has_names ? "id,group_id,name\n" : "id,group_id\n";
  for (const Group& group : groups) {
    for (const Member& member : group) {
      text += id_field(member.id) + ',' + id_field(group.front().id);
      if (has_names) text += ',' + (member.name.empty() ? "" : text_field(member.name));
      text += '\n';
    }
  }
  bar.hide_during(STDOUT_FILENO, [&] { write_all(STDOUT_FILENO, text, "the results"); });
}

}  // namespace minima::cli
