// Joins beside other connections, and past the memory limit. sql/joins.sql has their rows.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <string>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

class Joins : public OnDevice {
 protected:
  static ::testing::AssertionResult is_searched(Session& session, const std::string& query) {
    return mentions(session.value("EXPLAIN (FORMAT json) " + query), {"Minima Join"});
  }
};

// Rows i and i + 4,000 are equal, and all others far apart. Each side has 48 MB, half of it in line and half out of
// line.
TEST_P(Joins, GoThroughSidesPastTheMemoryLimitInBlocks) {
  const Cluster cluster(
      "minima.memory_limit = 48MB\ntemp_file_limit = 0\nenable_hashjoin = off\nenable_mergejoin = off");
  const auto session = cluster.connect(GetParam());
  session->run(
      "CREATE TABLE t (id int, v bytea); ALTER TABLE t ALTER v SET STORAGE external;"
      "INSERT INTO t SELECT i, decode(repeat(md5((i % 4000)::text), 64 + i % 2 * 896), 'hex') FROM generate_series(1, "
      "6000) AS i;"
      "ANALYZE t; CREATE SEQUENCE calls;"
      "CREATE FUNCTION made(id int) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN decode(repeat(md5((id % 4000)::text), "
      "512), 'hex')");
  const std::string near = "minima.slices_within(a.v, b.v, 1024, 100000, 0)";
  for (const auto& [query, count] : std::initializer_list<std::pair<std::string, const char*>>{
           {"t AS a JOIN t AS b ON a.id < b.id AND " + near, "2000"},
           {"t AS a JOIN t AS b ON a.id < b.id AND minima.slices_within(a.v || '', b.v || '', 1024, 100000, 0)",
            "2000"},
           {"t AS a LEFT JOIN t AS b ON a.id % 2 = b.id % 2 AND " + near + " WHERE b.v = a.v OR b.id IS NULL", "10000"},
           {"t AS a JOIN t AS b ON a.id < b.id AND " + near +
                " JOIN t AS c ON minima.slices_within(b.v, c.v, 1024, 100000, 0)",
            "4000"},
           {"t AS a JOIN t AS b ON b.id < 9 AND minima.slices_within(made(a.id), made(b.id), 1024, 100000, 0)", "16"},
           {"(SELECT DISTINCT n FROM t AS a LEFT JOIN (SELECT nextval('calls') AS n, v FROM t WHERE id < 9) AS b ON " +
                near + ") AS s",
            "9"},
           {"t AS a WHERE EXISTS (SELECT FROM t AS b WHERE a.id <> b.id AND " + near + ")", "4000"},
           {"t AS a WHERE NOT EXISTS (SELECT FROM t AS b WHERE a.id > b.id AND " + near + ")", "4000"}}) {
    EXPECT_TRUE(is_searched(*session, "SELECT count(*) FROM " + query));
    EXPECT_EQ(session->value("SELECT count(*) FROM " + query), count) << query;
  }
}

TEST_P(Joins, StopAtALimitWithoutATemporaryFile) {
  session().run(
      "CREATE TEMP TABLE alike AS SELECT i AS id, i % 2 AS v FROM generate_series(1, 100000) AS i; ANALYZE alike;"
      "SET temp_file_limit = 0");
  const std::string query = "SELECT FROM alike AS a JOIN alike AS b ON minima.hamming_distance(a.v, b.v) <= 1 LIMIT 10";
  EXPECT_TRUE(is_searched(session(), query));
  EXPECT_EQ(session().run(query).size(), 10);
  EXPECT_TRUE(eventually([&] { return shows_no_calls(session()); }));
}

// While the statement waits for them, one row that it has matched is moved away, and another only a little.
TEST_P(Joins, TestARowAgainThatAnotherConnectionHasChanged) {
  const auto other = connect();
  for (const std::string statement : {"UPDATE changing AS a SET id = a.id FROM changing AS b WHERE b.id = a.id + 1000 "
                                      "- a.id % 2 AND a.id < 9 AND {} RETURNING a.id",
                                      "SELECT a.id FROM changing AS a JOIN changing AS b ON a.id + 1000 - a.id % 2 = "
                                      "b.id AND a.id < 9 AND {} FOR UPDATE OF a",
                                      "SELECT a.id FROM changing AS a WHERE a.id < 9 AND EXISTS (SELECT FROM changing "
                                      "AS b WHERE b.id > 999 AND {}) FOR UPDATE"}) {
    session().run(
        "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_nestloop = off; DROP TABLE IF EXISTS "
        "changing;"
        "CREATE TABLE changing AS SELECT i AS id, hashint4(i % 1000 / 2) AS v FROM generate_series(1, 1999) AS i; "
        "ANALYZE changing");
    const std::string query = fmt::format(fmt::runtime(statement), "minima.hamming_distance(a.v, b.v) <= 1");
    EXPECT_TRUE(is_searched(session(), query));
    other->run("BEGIN; UPDATE changing SET v = v # CASE id WHEN 3 THEN 7 ELSE 1 END WHERE id IN (3, 5)");
    session().send(query);
    ASSERT_TRUE(eventually(
        [&] { return other->value(fmt::format("SELECT pg_blocking_pids({})", session().backend_pid())) != "{}"; }));
    other->run("COMMIT");
    Rows rows = session().receive();
    std::ranges::sort(rows);
    EXPECT_EQ(rows, (Rows{{"1"}, {"2"}, {"4"}, {"5"}, {"6"}, {"7"}, {"8"}})) << query;
  }
  session().run("DROP TABLE changing");
}

// The cursor's next answers are waiting when the rows change and the engine goes.
TEST_P(Joins, ACursorOverBatchesKeepsItsSnapshot) {
  const auto other = connect();
  other->run(
      "DROP TABLE IF EXISTS line; CREATE TABLE line AS SELECT i AS id, ARRAY[i, 0]::real[] AS v FROM "
      "generate_series(1, 3000) AS i;"
      "CREATE INDEX ON line USING minima (v); ANALYZE line");
  session().run(
      "BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT q.id, n.id FROM line AS q, LATERAL (SELECT id FROM line ORDER BY "
      "minima.l2_distance(v, q.v), id OFFSET q.id / 100 * 2 LIMIT 1) AS n WHERE q.id <= 600");
  Rows rows = session().run("FETCH 80 FROM c");
  other->run("UPDATE line SET v = ARRAY[-id, 0] WHERE id % 2 = 0");
  other->run("VACUUM line");
  const int pid = engine_pid(*other);
  kill(pid, SIGKILL);
  ASSERT_TRUE(eventually([pid] { return kill(pid, 0) != 0; }));
  for (const auto& row : session().run("FETCH ALL FROM c")) rows.push_back(row);
  session().run("COMMIT; DROP TABLE line");
  ASSERT_EQ(rows.size(), 600);
  for (const auto& row : rows) EXPECT_EQ(std::stoi(row[1]), std::stoi(row[0]) + (std::stoi(row[0]) / 100));
}

INSTANTIATE_ON_BOTH_DEVICES(Joins);

}  // namespace
}  // namespace minima::testing
