#include "cli/groups.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "cli/csv_output.hpp"
#include "cli/members.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// Two recordings are copies if matching stretches cover nine tenths of each, as in docs/libraries.md. A loop covers
// all of a longer one, so their lengths must agree as well.
//
// What is short or steady has no slice to match, so equal fingerprints are copies too. Different sounds can have one
// that is very short or steady, and there the files' checksums must be equal.
constexpr const char* kCopies = R"(
    WITH prints AS MATERIALIZED (
        SELECT id, length(data) AS bytes, sha256(data) AS digest,
               CASE WHEN length(data) < 64 OR minima.slice_distance(data, data, 1000000, 1000000, min_activity => 17) IS NULL
                    THEN checksum END AS checksum
        FROM {prints} WHERE length(data) > 0
    )
    SELECT id_a, id_b
    FROM (SELECT id_a, id_b, range_agg(int4range(offset_a, offset_a + length)) AS in_a,
                             range_agg(int4range(offset_b, offset_b + length)) AS in_b
          FROM {overlaps} GROUP BY id_a, id_b) AS shared
    JOIN prints AS a ON a.id = id_a JOIN prints AS b ON b.id = id_b
    WHERE least(a.bytes, b.bytes) >= 0.9 * greatest(a.bytes, b.bytes)
      AND (SELECT sum(upper(r) - lower(r)) FROM unnest(in_a) AS r) >= 0.9 * a.bytes
      AND (SELECT sum(upper(r) - lower(r)) FROM unnest(in_b) AS r) >= 0.9 * b.bytes
    UNION ALL
    SELECT * FROM (SELECT first_value(id) OVER (PARTITION BY digest, checksum ORDER BY id) AS first, id FROM prints) AS equal
    WHERE first <> id)";

bool has_readable_origins(const Table& table) {
  const Column* const origins = table.description.find(kOriginColumn);
  return origins != nullptr && origins->is_readable;
}

std::string copies_call(Database& database, const Question& question) {
  std::string prints = fmt::format("(SELECT *, '' AS checksum FROM ({}) AS given) AS given", question.all_prints);
  if (const std::optional<Table>& table = question.source.table; table && has_readable_origins(*table)) {
    prints = fmt::format("(SELECT {}, {}, split_part({}, ' ', 3) FROM {}) AS given (id, data, checksum)",
                         table->columns.id, table->operand(), kOriginColumn, table->name);
  }
  const std::string pairs =
      fmt::format(kCopies, fmt::arg("prints", prints), fmt::arg("overlaps", question.call_of("slice_overlaps")));
  return question.call_of("components", database.literal(pairs));
}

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
      groups.back().push_back({row[0].c_str(), "", "", row[2].as<std::int64_t>()});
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
  const std::string call = question.is_of_audio() ? copies_call(database, question) : question.call_of(function);
  Snapshot transaction(database.connection());
  std::vector<Group> groups = read_groups(transaction, call);
  const std::optional<Table>& table = question.source.table;
  if (table && (table->has_name || has_readable_origins(*table))) {
    const std::vector<Member> rows = read_rows_of(transaction, *table);
    name_members(groups, rows);
    for (const std::string& warning : keep_separate_files(groups, rows, *table))
      bar.hide_during(STDERR_FILENO, [&] { warn(warning); });
  }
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
