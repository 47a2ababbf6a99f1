#include "cli/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace minima::cli {
namespace {

// The table's own rows are t, and those of the files n. A row of t is told by its place on disk, since the ids of a
// user's table need not be unique. If someone updates it meanwhile it is left alone, until the next load.
constexpr const char* kPartners =
    "pg_temp.minima_pairs AS p JOIN pg_temp.minima_rows AS n ON n.minima_place = p.place "
    "WHERE t.tableoid = p.relation AND t.ctid = p.tuple";

// A doubtful row may be of another file. It is paired only with equal data, and never deleted. So is one without an
// origin that has the id or the name of a new row.
//
// The second rows that release 0.2.0 made of a file have no origin and no partner, and they stay.
constexpr const char* kPairRows = R"(
    CREATE TEMPORARY TABLE minima_pairs ON COMMIT DROP AS
    WITH fresh AS MATERIALIZED (
        SELECT n.minima_place AS place, p.part, p.pairing, n.minima_shape AS shape, {new_key} AS key,
               {new_digest} AS digest
        FROM pg_temp.minima_rows AS n JOIN pg_temp.minima_parts AS p ON p.part = n.minima_part
    ), candidates AS (
        SELECT t.tableoid AS relation, t.ctid AS tuple, t.{id} AS id, p.part, p.pairing, {old_key} AS key,
               {old_digest} AS digest, {has_origin} AS has_origin, c.is_doubtful, c.takes_new_name
        FROM {table} AS t JOIN pg_temp.minima_claims AS c ON c.key = {file_key}
        JOIN pg_temp.minima_parts AS p ON p.part = c.part
        UNION ALL
        SELECT t.tableoid, t.ctid, t.{id}, f.part, f.pairing, f.key, {old_digest}, false, true, false
        FROM {table} AS t JOIN (SELECT DISTINCT part, pairing, key FROM fresh WHERE pairing = 'id') AS f
        ON f.key = t.{id}::text COLLATE "C" WHERE {look_further} AND NOT {has_origin}
        UNION ALL
        SELECT t.tableoid, t.ctid, t.{id}, f.part, f.pairing, f.key, {old_digest}, false, true, false
        FROM {table} AS t JOIN (SELECT DISTINCT part, pairing, key FROM fresh WHERE pairing = 'name') AS f
        ON f.key = {old_name} WHERE {look_further} AND NOT {has_origin}
    ), stored AS (
        SELECT DISTINCT ON (relation, tuple) c.*, f.part IS NOT NULL AS is_equal
        FROM candidates AS c LEFT JOIN (SELECT DISTINCT part, key, digest FROM fresh) AS f
             ON (f.part, f.key, f.digest) = (c.part, c.key, c.digest)
        WHERE f.part IS NOT NULL OR NOT is_doubtful ORDER BY relation, tuple, is_doubtful, c.part
    )
    SELECT part, place, shape, relation, tuple, takes_new_name, pairing,
           CASE WHEN place IS NULL THEN CASE WHEN has_origin OR NOT (is_equal OR pairing = 'only_row') THEN 'deleted'
                                             WHEN pairing = 'only_row' THEN 'repeated' END
                WHEN tuple IS NULL THEN 'added' ELSE 'kept' END AS fate,
           count(*) FILTER (WHERE tuple IS NULL AND pairing <> 'id') OVER (ORDER BY place) AS added_so_far
    FROM (SELECT *, row_number() OVER (PARTITION BY part, key ORDER BY place) AS nth FROM fresh) AS f
    FULL JOIN (SELECT *, row_number() OVER (PARTITION BY part, key ORDER BY has_origin DESC, is_equal DESC, id) AS nth
               FROM stored) AS s USING (part, pairing, key, nth))";

std::string prefixed(const char* alias, const std::vector<std::string>& columns) {
  return fmt::format("{}.{}", alias, fmt::join(columns, fmt::format(", {}.", alias)));
}

std::vector<std::string> without(std::vector<std::string> columns, const std::vector<std::string>& unwanted) {
  for (const std::string& name : unwanted)
    columns.erase(std::remove(columns.begin(), columns.end(), name), columns.end());
  return columns;
}

}  // namespace

void Merge::begin_part(Pairing pairing, bool names_its_rows, const std::vector<Loaded>& loaded) {
  constexpr std::array kPairingNames{"only_row", "id", "name", "data"};
  if (parts_.empty()) create_tables();
  const std::string part = std::to_string(parts_.size());
  parts_.push_back({part, kPairingNames.at(static_cast<std::size_t>(pairing)), names_its_rows ? "t" : "f"});
  for (const Loaded& rows : loaded)
    claims_.push_back({part, rows.key, rows.is_doubtful ? "t" : "f", rows.takes_new_name ? "t" : "f"});
}

void Merge::create_tables() {
  std::string columns;
  for (const Column& column : target_->description().columns)
    columns += fmt::format(", {} {}", column.sql_name, column.type);
  target_->run(fmt::format(R"(
      CREATE TEMPORARY TABLE minima_rows (minima_part int, minima_shape int, minima_place bigint{}) ON COMMIT DROP;
      CREATE TEMPORARY TABLE minima_parts (part int, pairing text, is_named bool) ON COMMIT DROP;
      CREATE TEMPORARY TABLE minima_claims (part int, key text COLLATE "C", is_doubtful bool, takes_new_name bool)
          ON COMMIT DROP)",
                           columns));
}

void Merge::add(const std::vector<std::string>& columns, Texts values, CopyStream::Place place) {
  const auto shape = static_cast<std::size_t>(std::find(shapes_.begin(), shapes_.end(), columns) - shapes_.begin());
  if (shape == shapes_.size()) shapes_.push_back(columns);
  values.insert(values.end(), {std::to_string(parts_.size() - 1), std::to_string(shape), std::to_string(rows_++)});
  target_->copy().write("pg_temp.minima_rows",
                        fmt::format("{}, minima_part, minima_shape, minima_place", fmt::join(columns, ", ")), values,
                        place);
}

// The text stands in where a type has no hash function, and for bigint, whose own folds it to 32 bits.
std::string Merge::digest_of(const char* alias) const {
  const DataColumn& data = target_->data_column();
  return fmt::format("hash_record_extended(ROW({}.{}{}), 0)", alias, target_->columns().data,
                     data.holds_hashes() || data.form == DataColumn::Form::pgvector ? "::text" : "");
}

std::string Merge::key_of(const char* alias) const {
  const Columns& columns = target_->columns();
  return fmt::format(
      R"(coalesce(CASE p.pairing WHEN 'id' THEN {0}.{1}::text COLLATE "C" WHEN 'name' THEN {2}::text COLLATE "C" )"
      "WHEN 'data' THEN {3}::text END, '')",
      alias, columns.id, target_->has_names() ? fmt::format("{}.{}", alias, columns.name) : "NULL", digest_of(alias));
}

// In other than its name. Further columns are compared as text, since not every type has an equality.
std::string Merge::differs_sql() const {
  const Columns& columns = target_->columns();
  std::string differs = fmt::format("t.{0} IS DISTINCT FROM n.{0}", columns.data);
  if (target_->data_column().form == DataColumn::Form::pgvector) differs = digest_of("t") + " <> " + digest_of("n");
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    const std::vector<std::string> further =
        without(shapes_[shape], {columns.id, columns.name, columns.data, kOriginColumn});
    if (further.empty()) continue;
    differs += fmt::format(" OR (n.minima_shape = {} AND ROW({})::text <> ROW({})::text)", shape,
                           prefixed("t", further), prefixed("n", further));
  }
  return differs;
}

void Merge::pair_rows() {
  const Columns& columns = target_->columns();
  for (const Texts& part : parts_) target_->copy().write("pg_temp.minima_parts", "part, pairing, is_named", part, {});
  for (const Texts& claim : claims_)
    target_->copy().write("pg_temp.minima_claims", "part, key, is_doubtful, takes_new_name", claim, {});
  // The planner knows nothing of the keys, and one nested loop over them would take for ever.
  target_->run(R"(
      SET LOCAL enable_nestloop = off; SET LOCAL jit = off;
      SELECT set_config(name, '64MB', true) FROM pg_settings WHERE name = 'work_mem' AND setting::int < 65536;
      ANALYZE pg_temp.minima_rows (minima_part, minima_place), pg_temp.minima_parts, pg_temp.minima_claims)");
  target_->run(fmt::format(
      kPairRows, fmt::arg("table", target_->name()), fmt::arg("id", columns.id), fmt::arg("new_digest", digest_of("n")),
      fmt::arg("old_digest", digest_of("t")), fmt::arg("new_key", key_of("n")), fmt::arg("old_key", key_of("t")),
      fmt::arg("file_key", inventory_->key_sql()),
      fmt::arg("old_name", target_->has_names() ? fmt::format(R"(t.{}::text COLLATE "C")", columns.name) : "NULL"),
      fmt::arg("has_origin", target_->has_origins() ? fmt::format("(t.{} IS NOT NULL)", kOriginColumn) : "false"),
      fmt::arg("look_further", inventory_->has_rows_without_origin())));

  // A name that the file gives is part of the row. One that is made of its path must not replace one of the user's.
  const std::string name_differs =
      !target_->has_names() ? "false"
                            : fmt::format(R"(t.{0}::text COLLATE "C" IS DISTINCT FROM n.{0}::text)", columns.name);
  const std::string is_by_place =
      !target_->has_names() ? "false" : fmt::format("right(t.{}::text, 1) = ']'", columns.name);
  target_->run(fmt::format(R"(
      ANALYZE pg_temp.minima_pairs;
      ALTER TABLE pg_temp.minima_pairs ADD renames bool;
      UPDATE pg_temp.minima_pairs AS p
      SET fate = CASE WHEN {0} OR (f.is_named AND {1}) THEN 'replaced' ELSE 'kept' END,
          renames = {1} AND (f.is_named OR CASE p.pairing WHEN 'only_row' THEN p.takes_new_name ELSE {2} END)
      FROM {3} AS t, pg_temp.minima_rows AS n, pg_temp.minima_parts AS f
      WHERE n.minima_place = p.place AND f.part = p.part AND t.tableoid = p.relation AND t.ctid = p.tuple)",
                           differs_sql(), name_differs, is_by_place, target_->name()));
}

// A statement runs only if it has rows, so that a role needs only the privileges for what there is to do.
void Merge::update_rows(std::size_t shape) {
  const Columns& columns = target_->columns();
  const auto update = [&](const std::string& condition, const std::vector<std::string>& written) {
    const std::string rows = fmt::format("p.shape = {} AND {}", shape, condition);
    if (written.empty() || target_->run("SELECT FROM pg_temp.minima_pairs AS p WHERE " + rows + " LIMIT 1").empty())
      return;
    std::vector<std::string> settings;
    settings.reserve(written.size());
    for (const std::string& column : written) {
      settings.push_back(column == columns.name
                             ? fmt::format("{0} = CASE WHEN p.renames THEN n.{0} ELSE t.{0} END", column)
                             : fmt::format("{0} = n.{0}", column));
    }
    target_->run(fmt::format("UPDATE {} AS t SET {} FROM {} AND {}", target_->name(), fmt::join(settings, ", "),
                             kPartners, rows));
  };
  update("p.fate = 'replaced'", without(shapes_[shape], {columns.id}));
  std::vector<std::string> labels;
  std::copy_if(shapes_[shape].begin(), shapes_[shape].end(), std::back_inserter(labels),
               [&](const std::string& column) { return column == columns.name || column == kOriginColumn; });
  const bool has_origin = std::count(labels.begin(), labels.end(), kOriginColumn) != 0;
  update(has_origin ? "p.fate = 'kept'" : "p.fate = 'kept' AND p.renames", labels);
}

void Merge::insert_rows(std::size_t shape, std::int64_t first_id) {
  const std::vector<std::string>& written = shapes_[shape];
  const std::string& id = target_->columns().id;
  const bool numbers = target_->has_integer_ids() && std::count(written.begin(), written.end(), id) == 0;
  target_->run(
      fmt::format("INSERT INTO {} ({}{}) OVERRIDING SYSTEM VALUE SELECT {}{} FROM pg_temp.minima_pairs AS p JOIN "
                  "pg_temp.minima_rows AS n "
                  "ON n.minima_place = p.place WHERE p.shape = {} AND p.fate = 'added' ORDER BY p.place",
                  target_->name(), numbers ? id + ", " : "", fmt::join(written, ", "),
                  numbers ? fmt::format("p.added_so_far - 1 + {}, ", first_id) : "", prefixed("n", written), shape));
}

std::vector<Merged> Merge::finish(const std::function<std::int64_t(std::int64_t)>& take_ids) {
  if (parts_.empty()) return {};
  pair_rows();
  std::vector<Merged> outcomes(parts_.size());
  for (const auto& row : target_->run(R"(
      SELECT part, count(*) FILTER (WHERE fate = 'added'), count(*) FILTER (WHERE fate = 'replaced'),
             count(*) FILTER (WHERE fate = 'deleted'), count(*) FILTER (WHERE fate = 'kept'),
             count(*) FILTER (WHERE fate = 'repeated')
      FROM pg_temp.minima_pairs GROUP BY part)")) {
    outcomes.at(row[0].as<std::size_t>()) = {row[1].as<std::int64_t>(), row[2].as<std::int64_t>(),
                                             row[3].as<std::int64_t>(), row[4].as<std::int64_t>(),
                                             row[5].as<std::int64_t>()};
  }
  const auto unnumbered = target_->run("SELECT max(added_so_far) FROM pg_temp.minima_pairs")[0][0].as<std::int64_t>();
  const std::int64_t first_id = target_->has_integer_ids() && unnumbered > 0 ? take_ids(unnumbered) : 0;
  if (std::any_of(outcomes.begin(), outcomes.end(), [](const Merged& merged) { return merged.deleted > 0; })) {
    target_->move_sequence();
    target_->run(fmt::format(
        "DELETE FROM {} AS t USING pg_temp.minima_pairs AS p WHERE t.tableoid = p.relation AND t.ctid = p.tuple "
        "AND p.fate = 'deleted'",
        target_->name()));
  }
  if (target_->has_origins() &&
      std::any_of(outcomes.begin(), outcomes.end(), [](const Merged& merged) { return merged.repeated > 0; })) {
    target_->run(
        fmt::format("UPDATE {} AS t SET {} = {} FROM pg_temp.minima_pairs AS p JOIN pg_temp.minima_rows AS n ON "
                    "n.minima_part = p.part "
                    "WHERE t.tableoid = p.relation AND t.ctid = p.tuple AND p.fate = 'repeated'",
                    target_->name(), kOriginColumn, as_second_row(fmt::format("n.{}", kOriginColumn))));
  }
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) update_rows(shape);
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) insert_rows(shape, first_id);
  return outcomes;
}

}  // namespace minima::cli
