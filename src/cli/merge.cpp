#include "cli/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace minima::cli {
namespace {

// The table's own rows are t, and those of the files n. A row of t is told by its place on disk, since the ids of a
// user's table need not be unique.
constexpr const char* kIsPaired = "t.tableoid = p.relation AND t.ctid = p.tuple";

// The candidates are the rows of each part; and, by an id or a name, those without an origin and those of files that
// have gone. Rows that are alike in all that the file gives are paired first. The rest pair by their key, if they are
// as many on both sides. Only an id that a file gives holds from one file to another.
constexpr const char* kPairRows = R"(
    CREATE TEMPORARY TABLE minima_pairs ON COMMIT DROP AS
    WITH fresh AS MATERIALIZED (
        SELECT n.minima_place AS place, p.part, p.pairing, p.shapes, n.minima_shape AS shape, {new_key} AS key,
               {new_digest} AS digest, {new_details} AS details
        FROM pg_temp.minima_rows AS n JOIN pg_temp.minima_parts AS p ON p.part = n.minima_part
    ), candidates AS (
        SELECT {old_row}, {old_key} AS key, {has_origin} AS is_known, true AS is_claimed, c.takes_new_name
        FROM {table} AS t JOIN pg_temp.minima_claims AS c ON c.key = {file_key}
        JOIN pg_temp.minima_parts AS p ON p.part = c.part
        UNION ALL
        SELECT {old_row}, p.key, {prunes} AND {has_origin}, false, false
        FROM {table} AS t JOIN (SELECT DISTINCT part, pairing, shapes, key FROM fresh
                                WHERE pairing IN ('id', 'number')) AS p
        ON p.key = t.{id}::text COLLATE "C"
        WHERE {look_further} AND (NOT {has_origin} OR (p.pairing = 'id' AND {file_key} IN (
            SELECT key FROM pg_temp.minima_claims WHERE part IS NULL)))
        UNION ALL
        SELECT {old_row}, p.key, false, false, false
        FROM {table} AS t JOIN (SELECT DISTINCT part, pairing, shapes, key FROM fresh WHERE pairing = 'name') AS p
        ON p.key = {old_name} WHERE {look_further} AND NOT {has_origin}
    ), stored AS (
        SELECT DISTINCT ON (relation, tuple) c.*, f.part IS NOT NULL AS is_equal,
               f.part IS NOT NULL OR is_known OR c.pairing IN ('id', 'number') AS may_pair
        FROM candidates AS c LEFT JOIN (SELECT DISTINCT part, key, digest FROM fresh) AS f
             ON (f.part, f.key, f.digest) = (c.part, c.key, c.digest)
        ORDER BY relation, tuple, is_equal DESC, is_claimed DESC, c.part
    ), alike AS (
        SELECT part, pairing, key, place, shape, f.digest AS new_digest, relation, tuple, id, s.digest AS old_digest,
               is_known, is_claimed, is_equal, takes_new_name, may_pair,
               CASE WHEN pairing = 'id' THEN -1 ELSE part END AS scope
        FROM (SELECT *, true AS may_pair, row_number() OVER (PARTITION BY part, key, details ORDER BY place) AS nth
              FROM fresh) AS f
        FULL JOIN (SELECT *, row_number() OVER (PARTITION BY part, key, details, may_pair ORDER BY is_known DESC, id)
                          AS nth FROM stored) AS s USING (part, pairing, key, details, may_pair, nth)
    ), rest AS (
        SELECT *, count(*) OVER side AS peers, row_number() OVER (side ORDER BY place, id) AS nth
        FROM alike WHERE place IS NULL OR tuple IS NULL WINDOW side AS (PARTITION BY scope, key, may_pair, place IS NULL)
    ), pairs AS (
        SELECT part, pairing, place, shape, new_digest, relation, tuple, old_digest, is_known, is_claimed, is_equal,
               takes_new_name
        FROM alike WHERE place IS NOT NULL AND tuple IS NOT NULL
        UNION ALL
        SELECT coalesce(f.part, s.part), pairing, f.place, f.shape, f.new_digest, s.relation, s.tuple, s.old_digest,
               s.is_known, s.is_claimed, s.is_equal, s.takes_new_name
        FROM (SELECT *, key <> '' AS pairs FROM rest WHERE tuple IS NULL) AS f
        FULL JOIN (SELECT *, true AS pairs FROM rest WHERE place IS NULL) AS s
        USING (scope, pairing, key, may_pair, pairs, peers, nth)
    )
    SELECT *, CASE WHEN tuple IS NULL THEN 'added' WHEN place IS NOT NULL THEN 'kept' WHEN NOT is_claimed THEN NULL
                   WHEN is_known THEN 'deleted' WHEN NOT is_equal THEN 'unproven'
                   WHEN pairing = 'only_row' THEN 'repeated' END AS fate,
           count(*) FILTER (WHERE tuple IS NULL AND pairing NOT IN ('id', 'number')) OVER (ORDER BY place)
           AS added_so_far
    FROM pairs)";

// The parts in which some row would get another number.
constexpr const char* kRenumbered = R"(
    WITH changed AS (
        SELECT * FROM pg_temp.minima_pairs WHERE pairing = 'number' AND old_digest IS DISTINCT FROM new_digest)
    SELECT part FROM (SELECT part, old_digest FROM changed WHERE tuple IS NOT NULL
                      INTERSECT SELECT part, new_digest FROM changed) AS shifted
    UNION SELECT part FROM changed GROUP BY part HAVING bool_or(fate = 'added') AND bool_or(fate = 'deleted')
    ORDER BY part LIMIT 1)";

std::string prefixed(const char* alias, const std::vector<std::string>& columns) {
  return fmt::format("{}.{}", alias, fmt::join(columns, fmt::format(", {}.", alias)));
}

std::vector<std::string> without(std::vector<std::string> columns, const std::vector<std::string>& unwanted) {
  for (const std::string& name : unwanted)
    columns.erase(std::remove(columns.begin(), columns.end(), name), columns.end());
  return columns;
}

}  // namespace

void Merge::begin_part(const File& file, Pairing pairing, bool names_its_rows, const std::vector<Loaded>& loaded) {
  if (parts_.empty()) create_tables();
  const std::string part = std::to_string(parts_.size());
  parts_.push_back({&file, pairing, names_its_rows});
  for (const Loaded& rows : loaded) claims_.push_back({part, rows.key, rows.takes_new_name ? "t" : "f"});
}

void Merge::create_tables() {
  std::string columns;
  for (const Column& column : target_->description().columns)
    columns += fmt::format(", {} {}", column.sql_name, column.type);
  target_->run(fmt::format(R"(
      CREATE TEMPORARY TABLE minima_rows (minima_part int, minima_shape int, minima_place bigint{}) ON COMMIT DROP;
      CREATE TEMPORARY TABLE minima_parts (part int, pairing text, is_named bool, shapes int[]) ON COMMIT DROP;
      CREATE TEMPORARY TABLE minima_claims (part int, key text COLLATE "C", takes_new_name bool)
          ON COMMIT DROP)",
                           columns));
}

void Merge::add(const std::vector<std::string>& columns, Texts values, CopyStream::Place place) {
  const auto shape = static_cast<std::size_t>(std::find(shapes_.begin(), shapes_.end(), columns) - shapes_.begin());
  if (shape == shapes_.size()) shapes_.push_back(columns);
  parts_.back().shapes.insert(shape);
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

// Empty for a row that lacks what would tell it.
std::string Merge::key_of(const char* alias) const {
  const Columns& columns = target_->columns();
  return fmt::format(R"(coalesce(CASE WHEN p.pairing IN ('id', 'number') THEN {0}.{1}::text COLLATE "C" )"
                     R"(WHEN p.pairing = 'name' THEN {2}::text COLLATE "C" )"
                     "WHEN p.pairing = 'data' AND {0}.{3} IS NOT NULL THEN {4}::text END, '')",
                     alias, columns.id, target_->has_names() ? fmt::format("{}.{}", alias, columns.name) : "NULL",
                     columns.data, digest_of(alias));
}

// A digest of what the row's file gives beside the key. A default is not the file's, so a column that some of its rows
// leave to one does not count.
std::string Merge::details_of(const char* alias) const {
  std::string values = fmt::format("CASE WHEN p.pairing <> 'data' THEN {} END", digest_of(alias));
  for (const FurtherColumn& column : target_->further_columns()) {
    std::vector<std::size_t> giving;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
      if (std::count(shapes_[shape].begin(), shapes_[shape].end(), column.sql_name) != 0) giving.push_back(shape);
    }
    if (giving.empty()) continue;
    values += fmt::format(R"(, CASE WHEN p.shapes {} ARRAY[{}] THEN {}.{}::text COLLATE "C" END)",
                          target_->description().find(column.sql_name)->has_default ? "<@" : "&&",
                          fmt::join(giving, ", "), alias, column.sql_name);
  }
  return fmt::format("CASE WHEN p.pairing = 'only_row' THEN 0 ELSE hash_record_extended(ROW({}), 0) END", values);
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
  constexpr std::array kPairingNames{"only_row", "id", "number", "name", "data"};
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    target_->copy().write("pg_temp.minima_parts", "part, pairing, is_named, shapes",
                          {std::to_string(i), kPairingNames.at(static_cast<std::size_t>(part.pairing)),
                           part.names_its_rows ? "t" : "f", fmt::format("{{{}}}", fmt::join(part.shapes, ","))},
                          {});
  }
  for (const Loaded& rows : inventory_->gone()) claims_.push_back({std::nullopt, rows.key, "f"});
  for (const Texts& claim : claims_)
    target_->copy().write("pg_temp.minima_claims", "part, key, takes_new_name", claim, {});
  // The planner knows nothing of the keys, and one nested loop over them would take for ever.
  target_->run(R"(
      SET LOCAL enable_nestloop = off; SET LOCAL jit = off;
      SELECT set_config(name, '64MB', true) FROM pg_settings WHERE name = 'work_mem' AND setting::int < 65536;
      ANALYZE pg_temp.minima_rows (minima_part, minima_place), pg_temp.minima_parts, pg_temp.minima_claims)");
  const std::string old_row =
      fmt::format("t.tableoid AS relation, t.ctid AS tuple, t.{} AS id, p.part, p.pairing, {} AS digest, {} AS details",
                  columns.id, digest_of("t"), details_of("t"));
  target_->run(fmt::format(
      kPairRows, fmt::arg("table", target_->name()), fmt::arg("id", columns.id), fmt::arg("new_digest", digest_of("n")),
      fmt::arg("new_details", details_of("n")), fmt::arg("old_row", old_row), fmt::arg("prunes", prunes_),
      fmt::arg("new_key", key_of("n")), fmt::arg("old_key", key_of("t")), fmt::arg("file_key", inventory_->key_sql()),
      fmt::arg("old_name", target_->has_names() ? fmt::format(R"(t.{}::text COLLATE "C")", columns.name) : "NULL"),
      fmt::arg("has_origin", target_->has_origins() ? fmt::format("(t.{} IS NOT NULL)", kOriginColumn) : "false"),
      fmt::arg("look_further", inventory_->has_rows_without_origin() || !inventory_->gone().empty())));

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
          renames = {1} AND (f.is_named OR p.takes_new_name OR (p.pairing <> 'only_row' AND {2}))
      FROM {3} AS t, pg_temp.minima_rows AS n, pg_temp.minima_parts AS f
      WHERE n.minima_place = p.place AND f.part = p.part AND t.tableoid = p.relation AND t.ctid = p.tuple)",
                           differs_sql(), name_differs, is_by_place, target_->name()));
}

void Merge::refuse_guesses() {
  for (const auto& row : target_->run(kRenumbered)) {
    throw std::runtime_error(fmt::format(
        "{} has rows of {} under other ids than --first-id would give them. Leave out --first-id to keep their ids, or "
        "first delete those rows",
        target_->name(), parts_.at(row[0].as<std::size_t>()).file->name));
  }
  for (const auto& row : target_->run(fmt::format("SELECT p.part, t.{} FROM {} AS t, pg_temp.minima_pairs AS p WHERE "
                                                  "{} AND p.fate = 'replaced' AND NOT p.is_known "
                                                  "ORDER BY p.place LIMIT 1",
                                                  target_->columns().id, target_->name(), kIsPaired))) {
    throw std::runtime_error(fmt::format(
        "{} would overwrite the row of {} with the id {}, which is not known to come from that file. First delete that "
        "row, or give --prune if its own file has gone",
        parts_.at(row[0].as<std::size_t>()).file->name, target_->name(), row[1].c_str()));
  }
}

// Runs an UPDATE or a DELETE for the pairs that meet a condition. It runs only if there are some, so that a role needs
// only the privileges for what there is to do. A row that someone has updated meanwhile is no longer in its place.
void Merge::change(const std::string& statement, const std::string& pairs) {
  const auto expected =
      target_->run("SELECT count(*) FROM pg_temp.minima_pairs AS p WHERE " + pairs)[0][0].as<std::int64_t>();
  if (expected == 0) return;
  const pqxx::result done = target_->run(fmt::format("{} WHERE {} AND {}", statement, kIsPaired, pairs));
  if (static_cast<std::int64_t>(done.affected_rows()) == expected) return;
  throw std::runtime_error(fmt::format(
      "another transaction changed rows of {} during the load, or a trigger or policy held them back. Load again",
      target_->name()));
}

void Merge::update_rows(std::size_t shape) {
  const Columns& columns = target_->columns();
  const auto update = [&](const std::string& condition, const std::vector<std::string>& written) {
    if (written.empty()) return;
    std::vector<std::string> settings;
    settings.reserve(written.size());
    for (const std::string& column : written) {
      settings.push_back(column == columns.name
                             ? fmt::format("{0} = CASE WHEN p.renames THEN n.{0} ELSE t.{0} END", column)
                             : fmt::format("{0} = n.{0}", column));
    }
    change(fmt::format("UPDATE {} AS t SET {} FROM pg_temp.minima_pairs AS p JOIN pg_temp.minima_rows AS n ON "
                       "n.minima_place = p.place",
                       target_->name(), fmt::join(settings, ", ")),
           fmt::format("p.shape = {} AND {}", shape, condition));
  };
  update("p.fate = 'replaced'", without(shapes_[shape], {columns.id}));
  std::vector<std::string> labels;
  std::copy_if(shapes_[shape].begin(), shapes_[shape].end(), std::back_inserter(labels),
               [&](const std::string& column) { return column == columns.name || column == kOriginColumn; });
  const bool has_origin = std::count(labels.begin(), labels.end(), kOriginColumn) != 0;
  // Two files of one name may share some rows. While others of that name differ, the equal ones prove nothing.
  update(fmt::format("p.fate = 'kept' AND {} AND (p.is_known OR p.pairing <> 'data' OR p.part NOT IN "
                     "(SELECT DISTINCT part FROM pg_temp.minima_pairs WHERE fate = 'unproven'))",
                     has_origin ? "true" : "p.renames"),
         labels);
}

void Merge::insert_rows(std::size_t shape) {
  const std::vector<std::string>& written = shapes_[shape];
  const std::string& id = target_->columns().id;
  const bool numbers = target_->has_integer_ids() && std::count(written.begin(), written.end(), id) == 0;
  target_->run(
      fmt::format("INSERT INTO {} ({}{}) OVERRIDING SYSTEM VALUE SELECT {}{} FROM pg_temp.minima_pairs AS p JOIN "
                  "pg_temp.minima_rows AS n "
                  "ON n.minima_place = p.place WHERE p.shape = {} AND p.fate = 'added' ORDER BY p.place",
                  target_->name(), numbers ? id + ", " : "", fmt::join(written, ", "),
                  numbers ? fmt::format("p.added_so_far - 1 + {}, ", first_id_) : "", prefixed("n", written), shape));
}

std::vector<Merged> Merge::change_rows(const std::function<std::int64_t(std::int64_t)>& take_ids) {
  if (parts_.empty()) return {};
  pair_rows();
  refuse_guesses();
  std::vector<Merged> outcomes(parts_.size());
  for (const auto& row : target_->run(R"(
      SELECT part, count(*) FILTER (WHERE fate = 'added'), count(*) FILTER (WHERE fate = 'replaced'),
             count(*) FILTER (WHERE fate = 'deleted'), count(*) FILTER (WHERE fate = 'kept'),
             count(*) FILTER (WHERE fate = 'repeated'), count(*) FILTER (WHERE fate = 'unproven')
      FROM pg_temp.minima_pairs GROUP BY part)")) {
    outcomes.at(row[0].as<std::size_t>()) = {row[1].as<std::int64_t>(), row[2].as<std::int64_t>(),
                                             row[3].as<std::int64_t>(), row[4].as<std::int64_t>(),
                                             row[5].as<std::int64_t>(), row[6].as<std::int64_t>()};
  }
  const auto unnumbered = target_->run("SELECT max(added_so_far) FROM pg_temp.minima_pairs")[0][0].as<std::int64_t>();
  if (target_->has_integer_ids() && unnumbered > 0) first_id_ = take_ids(unnumbered);
  if (std::any_of(outcomes.begin(), outcomes.end(), [](const Merged& merged) { return merged.deleted > 0; }))
    target_->move_sequence();
  change(fmt::format("DELETE FROM {} AS t USING pg_temp.minima_pairs AS p", target_->name()), "p.fate = 'deleted'");
  if (target_->has_origins()) {
    change(fmt::format("UPDATE {} AS t SET {} = {} FROM pg_temp.minima_pairs AS p JOIN pg_temp.minima_rows AS n ON "
                       "n.minima_part = p.part",
                       target_->name(), kOriginColumn, as_second_row(fmt::format("n.{}", kOriginColumn))),
           "p.fate = 'repeated'");
  }
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) update_rows(shape);
  return outcomes;
}

void Merge::add_rows() {
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) insert_rows(shape);
}

}  // namespace minima::cli
