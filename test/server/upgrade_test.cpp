// Each release in test/releases is installed, used as people use it, and updated to this version.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "server/catalog.hpp"
#include "server/with_engine.hpp"
#include "support/commands.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

// Calls that every release takes. No two arguments have the same value, and roads are one-way.
constexpr std::array kCalls{
    "slice_pairs('TABLE stored.corpus', 4, 2, 3.5, 'TABLE stored.corpus', 1, 3, 'hamming', '[-6,8)', 0.0)",
    "slice_neighbors('TABLE stored.corpus', 5, 2, k => 3, min_activity => 20)",
    "slice_groups('TABLE stored.corpus', 4, 2, 30)",
    "slice_matrix('TABLE stored.corpus', 4, 2, 'hamming', '[0,)')",
    "slice_match('abcdefgh', 'xxcdefxx', 4, 2)",
    "components('VALUES (1, 2), (5, 2)')",
    "vector_pairs('SELECT id, ARRAY[id, 1] FROM stored.corpus', 2.5, 'l1', 'VALUES (0, ARRAY[3, 1])')",
    "vector_neighbors('SELECT id, ARRAY[id, 1] FROM stored.corpus', 2, 'l2')",
    "shortest_path((TABLE stored.graphs), 30, 20)",
    "shortest_path((TABLE stored.graphs), 30, 20, false)",
    "path_cost((TABLE stored.graphs), ARRAY[10, 30], ARRAY[20])",
    "reachable((TABLE stored.graphs), 30, 9)",
    "graph_info(minima.grid('00', true))",
    "segment_min(minima.broadcast_min(minima.pack('{5, 2, 7}'), 2, subtract => true), 1)",
    "unpack((SELECT minima.elementwise_min(substr(data, 1, 3), 'uint8') FROM stored.corpus), 'uint8')",
    "walk_range((SELECT (minima.closest_pair(id, data, 4, 2)).id_b::int FROM stored.corpus), 0.25)",
    "best_permutation('{{1, 2}, {5, 3}}', 7)",
    R"(photon_transport('{"shapes": [{"sphere": {"center": [0, 0, 0], "radius": 1}, "mua": 0, "mus": 0}], )"
    R"("source": {"position": [0, 0, 0], "direction": [0, 0, 1]}}', 3, 5))"};

constexpr const char* kUsersObjects = R"(
  CREATE TABLE stored.scored (a bytea, b bytea, distance float8 GENERATED ALWAYS AS (minima.slice_distance(a, b, 2, 1)) STORED);
  CREATE INDEX ON stored.scored (minima.slice_distance(a, b, 1, 1));
  INSERT INTO stored.scored VALUES ('\x0102', '\x0204');
  DO $$ DECLARE f record; BEGIN
    FOR f IN SELECT * FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_' AND prokind = 'f'
        AND NOT proargtypes::regtype[] || prorettype::regtype && '{cstring,internal,anyelement}' LOOP
      EXECUTE format('CREATE VIEW stored.%I AS SELECT count(*) FROM minima.%I(%s)', 'uses ' || f.oid, f.proname,
                     (SELECT string_agg('NULL::' || type, ', ') FROM unnest(f.proargtypes::regtype[]) AS type));
    END LOOP;
  END $$)";

constexpr const char* kUsersPrivileges = R"(
  REVOKE ALL ON SCHEMA minima FROM PUBLIC;
  GRANT USAGE ON SCHEMA minima TO analyst;
  REVOKE ALL ON ALL ROUTINES IN SCHEMA minima FROM PUBLIC;
  GRANT EXECUTE ON ALL ROUTINES IN SCHEMA minima TO analyst;
  REVOKE ALL ON FUNCTION minima.slice_groups FROM analyst;
  GRANT EXECUTE ON FUNCTION minima.slice_neighbors TO analyst WITH GRANT OPTION;
  GRANT EXECUTE ON FUNCTION minima.slice_distance TO PUBLIC;
  REVOKE ALL ON minima.jobs FROM PUBLIC)";

// By name, since a function that gains an option is another object.
constexpr const char* kPrivileges = R"(
  SELECT name, ARRAY(SELECT unnest(acl)::text ORDER BY 1) FROM (
    SELECT proname, proacl FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_'
    UNION ALL SELECT relname, relacl FROM pg_class WHERE relnamespace = 'minima'::regnamespace AND relkind = 'v'
    UNION ALL SELECT nspname, nspacl FROM pg_namespace WHERE nspname = 'minima') AS objects (name, acl))";

constexpr const char* kResultTypes = R"(
  SELECT proname, pg_get_function_result(p.oid), ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
                                                       WHERE attrelid = typrelid ORDER BY attnum)
  FROM pg_proc AS p JOIN pg_type ON pg_type.oid = prorettype WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_'
  UNION SELECT relname, 'view', ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
                                      WHERE attrelid = pg_class.oid ORDER BY attnum)
  FROM pg_class WHERE relnamespace = 'minima'::regnamespace AND relkind = 'v')";

// Each way to call a function with parameters alone, with the types that PostgreSQL then gives them. Two of them are
// text to a function of two vectors, and mean what they spell.
Rows untyped_calls(Session& session) {
  Rows resolved;
  for (const auto& call : session.run(R"(
      SELECT DISTINCT format('minima.%I(%s)', proname, (SELECT string_agg('$' || i, ', ') FROM generate_series(1, count) AS i))
      FROM pg_proc, generate_series(pronargs - pronargdefaults, pronargs::int) AS count
      WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_' AND prokind <> 'p' AND proargnames IS DISTINCT FROM '{a,b}')")) {
    if (outcome_of(session, "PREPARE untyped AS SELECT " + call[0]) != "no error") continue;
    resolved.push_back(
        {call[0], session.value("SELECT parameter_types FROM pg_prepared_statements WHERE name = 'untyped'")});
    session.run("DEALLOCATE untyped");
  }
  return resolved;
}

void expect_all_kept(const Rows& before, const Rows& after) {
  EXPECT_GT(before.size(), 20);
  for (const auto& row : before) EXPECT_NE(std::ranges::find(after, row), after.end()) << ::testing::PrintToString(row);
}

void expect_jobs_to_resume(Session& session) {
  for (const auto& [kind, arguments] :
       {std::pair("pairs", "90.5, lags => '[-6,8)'"), {"neighbors", "2, metric => 'hamming'"}}) {
    EXPECT_EQ(session.value(fmt::format("SELECT parts_done FROM minima.jobs WHERE target = 'stored.{}'", kind)), "3");
    session.run(
        fmt::format("CALL minima.store_slice_{0}('stored.{0}', 'TABLE stored.corpus', 4, 2, {1})", kind, arguments));
    EXPECT_EQ(session.run(fmt::format("TABLE stored.{} ORDER BY 1, 2", kind)),
              session.run(fmt::format("SELECT * FROM minima.slice_{}('TABLE stored.corpus', 4, 2, {}) ORDER BY 1, 2",
                                      kind, arguments)));
  }
}

// The questions that a release stored beside its data. 0.1.0 has none.
void expect_stored_checks_to_hold(Session& session) {
  if (session.value("SELECT to_regclass('stored.checks') IS NULL") == "t") return;
  EXPECT_EQ(session.value("SELECT bool_and(parts_done = 3) FROM minima.jobs"), "t");
  for (const auto& check : session.run("TABLE stored.checks")) {
    SCOPED_TRACE(check[1]);
    session.run(check[0]);
    const Rows found = session.run(check[1] + " ORDER BY 1, 2");
    EXPECT_FALSE(found.empty());
    EXPECT_EQ(found, session.run(check[2] + " ORDER BY 1, 2"));
  }
}

// `form` makes a query of a call's number and text.
std::vector<Rows> rows_of_calls(Session& session, const char* form) {
  std::vector<Rows> all;
  for (std::size_t i = 0; i < kCalls.size(); ++i) {
    std::ranges::sort(all.emplace_back(session.run(fmt::format(fmt::runtime(form), i, kCalls.at(i)))));
  }
  return all;
}

constexpr const char* kDirectly = "SELECT * FROM minima.{1}";

class Upgrade : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
    if (has_plproxy()) extensions_.emplace_back("pg_minima_proxy");
    cluster_ = std::make_unique<Cluster>();
    cluster_->connect("cpu")->run("CREATE ROLE analyst");
    for (const auto& release : std::filesystem::directory_iterator("test/releases")) {
      if (release.is_directory()) releases_.push_back(release);
    }
    ASSERT_FALSE(releases_.empty());
  }

  std::unique_ptr<Session> new_database() {
    cluster_->connect("cpu")->run(fmt::format("CREATE DATABASE d{}", ++databases_));
    return std::make_unique<Session>(latest_database());
  }
  [[nodiscard]] std::string latest_database() const {
    return fmt::format("{} dbname=d{}", cluster_->connection_string(), databases_);
  }

  std::unique_ptr<Session> install_this_version() {
    auto session = new_database();
    session->run(fmt::format("CREATE EXTENSION {} CASCADE", extensions_.back()));
    return session;
  }

  // Under a version of its own, since the release may be this very version. An empty script leads from there to it.
  std::unique_ptr<Session> install(const std::filesystem::path& release) {
    auto session = new_database();
    const std::string version = release.filename();
    for (const std::string& name : extensions_) {
      std::ofstream(cluster_->script(fmt::format("{}--frozen{}.sql", name, version)))
          << released_script(release / (name + ".sql"));
      std::ofstream(cluster_->script(fmt::format("{0}--frozen{1}--{1}.sql", name, version))) << '\n';
      if (name == "pg_minima_proxy" && version <= "0.2.0") {
        std::ofstream(cluster_->script(fmt::format("{}--frozen{}.control", name, version)))
            << "requires = 'pg_minima, plproxy'\n";
      }
      session->run(fmt::format("CREATE EXTENSION {} VERSION 'frozen{}' CASCADE", name, version));
    }
    return session;
  }

  void load_stored(const std::filesystem::path& release) const {
    Session(latest_database()).run(output_of(fmt::format("cat '{}/stored.sql'", release.string())));
  }

  void update(Session& session) const {
    for (const std::string& name : extensions_) session.run(fmt::format("ALTER EXTENSION {} UPDATE", name));
  }

  // Of the latest database, without psql's commands.
  [[nodiscard]] std::string dump() const {
    return output_of(fmt::format(R"(pg_dump --rows-per-insert=1000 -d "{}" | grep -v '^\\')", latest_database()));
  }

  std::unique_ptr<Session> restore(const std::string& dump) {
    new_database()->run(dump);
    return std::make_unique<Session>(latest_database());
  }

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& releases() const { return releases_; }

 private:
  std::vector<std::string> extensions_{"pg_minima"};
  std::vector<std::filesystem::path> releases_;
  std::unique_ptr<Cluster> cluster_;
  int databases_ = 0;
};

TEST_F(Upgrade, GivesANewInstallationWithTheSameResultTypesAndNoAmbiguousCall) {
  const auto fresh = install_this_version();
  for (const std::filesystem::path& release : releases()) {
    SCOPED_TRACE(release);
    const auto user = install(release);
    const Rows results = user->run(kResultTypes);
    const Rows calls = untyped_calls(*user);
    update(*user);
    EXPECT_TRUE(have_same_objects(*user, *fresh));
    expect_all_kept(results, user->run(kResultTypes));
    expect_all_kept(calls, untyped_calls(*user));
  }
}

TEST_F(Upgrade, LeavesIndexesAndViewsToServeLookupsWithoutARebuild) {
  for (const std::filesystem::path& release : releases()) {
    if (!std::filesystem::exists(release / "indexed.sql")) continue;
    SCOPED_TRACE(release);
    const auto user = install(release);
    user->run(R"(
        CREATE TABLE t AS SELECT i AS id, minima.pack(ARRAY[i, 1]) AS v, int4send(i) AS hash FROM generate_series(1, 5000) AS i;
        CREATE INDEX floats ON t USING minima (v minima.float_ops);
        CREATE INDEX hashes ON t USING minima (hash);
        CREATE VIEW nearest AS SELECT (SELECT id FROM t ORDER BY minima.l2_distance(v, minima.pack('{7.1,1}')) LIMIT 1) AS a,
                                      (SELECT id FROM t WHERE minima.hamming_distance(hash, int4send(9)) < 1) AS b;
        INSERT INTO t VALUES (0, minima.pack('{7.2,1}'), NULL))");
    EXPECT_EQ(user->run("TABLE nearest"), (Rows{{"7", "9"}}));
    update(*user);
    EXPECT_EQ(user->run("TABLE nearest"), (Rows{{"7", "9"}}));
    EXPECT_EQ(user->run("SELECT index, rows FROM minima.indexes ORDER BY 1"),
              (Rows{{"floats", "5001"}, {"hashes", "5001"}}));
  }
}

TEST_F(Upgrade, GivesNewFormsOfARoutineItsPrivileges) {
  constexpr const char* kAllowed = R"(
      SELECT DISTINCT proname, has_function_privilege('analyst', oid, 'EXECUTE'), has_function_privilege('public', oid, 'EXECUTE')
      FROM pg_proc WHERE proname ~ '^(l[12]_distance|negative_inner_product|store_slice_.*)$' ORDER BY 1)";
  const Rows allowed{{"l1_distance", "t", "t"},
                     {"l2_distance", "f", "f"},
                     {"negative_inner_product", "t", "f"},
                     {"store_slice_neighbors", "t", "t"},
                     {"store_slice_pairs", "t", "f"}};
  for (const std::filesystem::path& release : releases()) {
    SCOPED_TRACE(release);
    const auto user = install(release);
    const auto routines = [&](const char* names) {
      return user->value(
          fmt::format("SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE proname ~ '^({})$'", names));
    };
    user->run(fmt::format("REVOKE ALL ON ROUTINE {0}, {1} FROM PUBLIC; GRANT ALL ON ROUTINE {1} TO analyst",
                          routines("l2_distance"), routines("(negative_)?inner_product|store_slice_pairs")));
    const std::string released = dump();
    update(*user);
    EXPECT_EQ(user->run(kAllowed), allowed);
    EXPECT_EQ(restore(dump())->run(kAllowed), allowed) << "in a dump of the updated database";

    const auto moved = install(release);
    Session(latest_database()).run(released.substr(released.find("CREATE EXTENSION")));
    update(*moved);
    EXPECT_EQ(moved->run(kAllowed), allowed) << "in the release's dump, updated";
    const auto direct = restore(released);
    EXPECT_EQ(direct->run(kAllowed).back(), allowed.back()) << "in the release's dump";
    EXPECT_EQ(outcome_of(*direct, "SET ROLE analyst; SELECT minima.l2_distance(''::bytea, '')"), "42501");
  }
}

TEST_F(Upgrade, UntilThenSearchesSayToUpdate) {
  for (const std::filesystem::path& release : releases()) {
    SCOPED_TRACE(release);
    const auto user = install(release);
    load_stored(release);
    for (const char* const statement :
         {"SELECT * FROM minima.slice_pairs('TABLE stored.corpus', 4, 2)",
          "SELECT * FROM minima.vector_neighbors('SELECT id, ARRAY[id, 1] FROM stored.corpus')",
          "SELECT * FROM minima.shortest_path((TABLE stored.graphs), 30, 20)", "SELECT * FROM minima.walk_range(3)",
          "CALL minima.store_slice_pairs('made', 'TABLE stored.corpus', 4, 2)"}) {
      EXPECT_TRUE(mentions(error_of(*user, statement), {"55000", "ALTER EXTENSION pg_minima UPDATE"})) << statement;
    }
    // The steps of that release's aggregates have no names for their arguments.
    EXPECT_EQ(outcome_of(*user, "SELECT minima.closest_pair(id, data, 4, 2) FROM stored.corpus"),
              release.filename() == "0.1.0" ? "55000" : "no error");
    EXPECT_NE(output_of(fmt::format(R"("$MINIMA_CLIENT" -d "{}" pairs stored.corpus 2>&1 || true)", latest_database()))
                  .find("ALTER EXTENSION pg_minima UPDATE"),
              std::string::npos);
  }
}

TEST_F(Upgrade, UntilThenWritesAndBackupsWork) {
  for (const std::filesystem::path& release : releases()) {
    SCOPED_TRACE(release);
    const auto user = install(release);
    load_stored(release);  // reads graphs, and from 0.2.0 on makes an index of stored.corpus
    user->run(R"(
        CREATE TABLE scored (a bytea, b bytea, distance float8 GENERATED ALWAYS AS (minima.slice_distance(a, b, 2, 1)) STORED,
                             zero float8 GENERATED ALWAYS AS (minima.l2_distance(a, a)) STORED);
        CREATE INDEX ON scored (((minima.slice_match(a, b, 1, 1)).offset_a), minima.unpack(a, 'uint8'));
        INSERT INTO stored.corpus VALUES (15, 'written meanwhile');
        DELETE FROM stored.corpus WHERE id = 1)");
    user->run("VACUUM stored.corpus");
    // The bytes of a are text that a query would refuse. Those of b are 2 and 3 more than its first two.
    EXPECT_EQ(user->run("INSERT INTO scored VALUES ('[1,2,30]', ']4') RETURNING distance, zero"), (Rows{{"2.5", "0"}}));
    const auto restored = restore(dump());
    update(*user);
    for (Session* const session : {user.get(), restored.get()}) {
      session->run("SET enable_seqscan = off");
      EXPECT_EQ(session->run("SELECT id FROM stored.corpus WHERE minima.slices_within(data, 'meanwhile', 9, 1, 0)"),
                Rows{{"15"}});
      EXPECT_EQ(session->value("SELECT distance FROM scored"), "2.5");
      EXPECT_EQ(
          session->run(
              "SELECT start_vid, agg_cost FROM stored.graphs, minima.path_cost(graph, ARRAY[10, 30], ARRAY[10, 30])"),
          (Rows{{"10", "5.5"}, {"30", "7"}}));
    }
  }
}

TEST_F(Upgrade, KeepsWhatUsersBuiltOnAReleaseAlsoThroughADump) {
  for (const std::filesystem::path& release : releases()) {
    SCOPED_TRACE(release);
    const auto fresh = install_this_version();
    load_stored(release);
    const std::vector<Rows> rows = rows_of_calls(*fresh, kDirectly);
    const Rows pairs = fresh->run("SELECT * FROM minima.slice_pairs('TABLE stored.corpus', 4, 2, 50) ORDER BY 1, 2");

    const auto user = install(release);
    load_stored(release);
    user->run(kUsersObjects);
    rows_of_calls(*user, "CREATE VIEW stored.call{0} AS SELECT * FROM minima.{1}");
    const std::string released = dump();
    user->run(kUsersPrivileges);
    const Rows privileges = user->run(kPrivileges);
    user->run("PREPARE pairs AS SELECT * FROM minima.slice_pairs($1, $2, $3, $4) ORDER BY 1, 2");

    update(*user);
    EXPECT_EQ(user->run("EXECUTE pairs('TABLE stored.corpus', 4, 2, 50)"), pairs);
    const auto restored = restore(dump());
    for (Session* const session : {user.get(), restored.get()}) expect_all_kept(privileges, session->run(kPrivileges));

    const auto moved = restore(released);
    for (const auto& [session, how] :
         {std::pair(user.get(), "updated"), {restored.get(), "dumped after"}, {moved.get(), "dumped before"}}) {
      SCOPED_TRACE(how);
      EXPECT_EQ(rows_of_calls(*session, kDirectly), rows);
      EXPECT_EQ(rows_of_calls(*session, "TABLE stored.call{0}"), rows);
      for (const auto& view : session->run("SELECT oid::regclass FROM pg_class WHERE relname LIKE 'uses %'")) {
        EXPECT_EQ(outcome_of(*session, "TABLE " + view[0]), "no error") << view[0];
      }
      EXPECT_EQ(session->value(R"(INSERT INTO stored.scored VALUES ('\x0a14', '\x0919') RETURNING distance)"), "3");
      expect_stored_checks_to_hold(*session);
      expect_jobs_to_resume(*session);
    }
  }
}

// The changelog's steps for the releases that used PL/Proxy.
TEST_F(Upgrade, AViewOfTheProxyWorksOnceItsServerListsNodes) {
  if (!has_plproxy()) GTEST_SKIP() << "PL/Proxy is not installed";
  for (const std::filesystem::path& release : releases()) {
    if (release.filename() > "0.2.0") continue;
    SCOPED_TRACE(release);
    const auto user = install(release);
    user->run(fmt::format(R"(
        CREATE SERVER farm FOREIGN DATA WRAPPER plproxy OPTIONS (p0 $${0}$$, p1 $${0}$$);
        CREATE USER MAPPING FOR postgres SERVER farm;
        CREATE TABLE words (id, data) AS VALUES (1, bytea 'a'), (2, 'b'), (3, 'e');
        CREATE VIEW pairs AS SELECT id_a, id_b, distance FROM minima.proxy_slice_pairs('farm', 'TABLE words', 1, 1) ORDER BY 1, 2)",
                          latest_database()));
    update(*user);
    EXPECT_TRUE(mentions(error_of(*user, "TABLE pairs"), {"22023", "lists no nodes"}));
    user->run("DROP EXTENSION plproxy CASCADE; CREATE EXTENSION postgres_fdw;" +
              server_of_node("node", cluster(), user->value("SELECT current_database()").c_str()) +
              "CREATE SERVER farm FOREIGN DATA WRAPPER minima OPTIONS (nodes 'node, node')");
    const auto restored = restore(dump());
    for (Session* const session : {user.get(), restored.get()})
      EXPECT_EQ(session->run("TABLE pairs"), (Rows{{"1", "2", "1"}, {"1", "3", "4"}, {"2", "3", "3"}}));
  }
}

}  // namespace
}  // namespace minima::testing
