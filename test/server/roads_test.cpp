// An index of roads against the same edge query without it, while the table changes.
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <random>
#include <string>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

class Roads : public OnDevice {
 protected:
  // Reading the view frees the engine's copy.
  void TearDown() override {
    if (!IsSkipped())
      Session().run("SET client_min_messages = warning; DROP TABLE IF EXISTS roads; TABLE minima.indexes");
  }
};

constexpr const char* kIndexedRoads = "SELECT id, source, target, cost, reverse_cost FROM roads";

// A grid of 12 by 12. Costs are whole, and so large that no two paths tie. Updates of `name` are HOT.
void make_roads(Session& session, const char* kind = "") {
  session.run(fmt::format(R"(
      SET client_min_messages = warning; DROP TABLE IF EXISTS roads;
      CREATE {} TABLE roads (id int, source int, target int, cost float8, reverse_cost float8, name text)
      WITH (fillfactor = 70, autovacuum_enabled = off);
      CREATE OR REPLACE FUNCTION any_cost() RETURNS float8
      RETURN CASE WHEN random() < 0.1 THEN -1 ELSE 4 * ceil(random() * 1e9) END;
      CREATE OR REPLACE VIEW road_grid (a, b, c, d, e) AS SELECT 2 * v + (step > 1)::int, v, v + step, any_cost(), any_cost()
      FROM generate_series(1, 144) AS v, unnest(ARRAY[1, 12]) AS step WHERE v + step <= 144 AND (step > 1 OR v % 12 > 0);
      SELECT setseed(0.5); INSERT INTO roads TABLE road_grid;
      CREATE INDEX ON roads USING minima (minima.edge(id, source, target, cost, reverse_cost)))",
                          kind));
}

void await_hierarchy(Session& session) {
  ASSERT_TRUE(eventually([&] { return session.run("SELECT FROM minima.activity WHERE pid IS NULL").empty(); }));
}

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  int below(int count) { return static_cast<int>(random_() % static_cast<std::uint32_t>(count)); }
  // Some lie beyond the grid, where roads come and go.
  int vertex() { return below(3) == 0 ? 145 + below(8) : 1 + below(144); }
  int edge() { return below(3) == 0 ? 300 + below(8) : 2 + below(288); }

  std::string edit() {
    switch (below(10)) {
      case 0:
      case 1:
        return fmt::format("INSERT INTO roads VALUES ({}, {}, {}, any_cost(), any_cost())", edge(), vertex(), vertex());
      case 2:
        return fmt::format("DELETE FROM roads WHERE id = {} OR {} IN (source, target)", edge(), 145 + below(8));
      case 3:
        return fmt::format("UPDATE roads SET target = {} WHERE id = {}", vertex(), edge());
      case 4:
        return fmt::format("UPDATE roads SET cost = -1, reverse_cost = -1 WHERE id = {}", edge());
      case 5:
        return fmt::format("UPDATE roads SET name = {} WHERE id % 9 = {}", below(100), below(9));
      case 6:
        return fmt::format("SELECT FROM roads WHERE id % 9 = {} FOR SHARE", below(9));
      default:
        return fmt::format("UPDATE roads SET cost = any_cost(), reverse_cost = any_cost() WHERE id % {} = 0",
                           below(6) == 0 ? 1 : 20 + below(100));
    }
  }

  // With {0} for the edge query.
  std::string search() {
    const std::string changes =
        below(4) > 0 ? ""
                     : fmt::format(", changes => 'SELECT {} AS id, {} AS cost{}'", edge(), below(2) == 0 ? -1 : 400,
                                   below(2) == 0 ? "" : ", 4000 AS reverse_cost");
    std::string options = changes + (below(4) == 0 ? ", directed => false" : "");
    const bool has_point = below(4) == 0;
    if (has_point) options += fmt::format(", points => 'SELECT 1 AS pid, {} AS edge_id, 0.25 AS fraction'", edge());
    const int from = has_point ? -1 : vertex();
    const std::string some = fmt::format("ARRAY[{}, {}, {}, {}]", from, vertex(), vertex(), vertex());
    switch (below(9)) {
      case 0:
        return fmt::format("path_cost({{0}}, {0}, {0}{1})", some, options);
      case 1:
        return fmt::format("reachable({{0}}, {}, inward => {}{})", some, below(2) == 0, options);
      case 2:
        return fmt::format("reachable_edges({{0}}, {}, 5e9{})", from, options);
      case 3:
        return fmt::format("graph_components({{0}}, {}{})", below(2) == 0, changes);
      case 4:
        return fmt::format("path_via({{0}}, {}{})", some, options);
      case 5:
        return fmt::format("k_shortest_paths({{0}}, {}, {}, 3{})", from, vertex(), options);
      case 6:
        return fmt::format("tour({{0}}, {}, false{})", some, options);
      default:
        return fmt::format("shortest_path({{0}}, {}, {}{})", from, some, options);
    }
  }

 private:
  std::mt19937 random_;
};

// Inside a transaction, so that both searches have one snapshot. An error's message counts as the answer.
Rows answer_of(Session& session, const std::string& search, const std::string& edges, bool& was_served) {
  session.run("SAVEPOINT search");
  try {
    Rows rows = session.run("SELECT * FROM minima." + fmt::format(fmt::runtime(search), "'" + edges + "'"));
    was_served = session.value("SELECT cached FROM minima.last_run()") == "t";
    session.run("RELEASE search");
    return rows;
  } catch (const SqlError& error) {
    session.run("ROLLBACK TO search; RELEASE search");
    was_served = edges == kIndexedRoads;
    return {{error.sqlstate(), error.what()}};
  }
}

// Returns whether the index served.
bool compare_search(Session& session, const std::string& search) {
  bool was_served = false;
  const Rows expected = answer_of(session, search, std::string(kIndexedRoads) + " OFFSET 0", was_served);
  EXPECT_FALSE(was_served);
  EXPECT_EQ(answer_of(session, search, kIndexedRoads, was_served), expected) << search;
  return was_served;
}

void compare_searches(Session& session, Dice& dice, int count) {
  for (int i = 0; i < count; ++i) EXPECT_TRUE(compare_search(session, dice.search()));
}

void compare_anew(Session& session, Dice& dice, int count = 10) {
  session.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
  compare_searches(session, dice, count);
  session.run("COMMIT");
}

// `other` is a second connection.
void edit_and_compare(Session& writer, Session& other, Dice& dice) {
  writer.run("BEGIN;" + dice.edit() + "; SAVEPOINT first;" + dice.edit());
  compare_searches(writer, dice, 2);
  if (dice.below(3) == 0) writer.run("ROLLBACK TO first");
  compare_searches(writer, dice, 1);
  compare_anew(other, dice, 1);
  writer.run(dice.below(4) == 0 ? "ROLLBACK" : "COMMIT");
  if (dice.below(3) == 0) await_hierarchy(other);
  compare_anew(other, dice, 2);
}

TEST_P(Roads, EverySnapshotSeesItsOwnRows) {
  for (const char* const kind : {"", "UNLOGGED"}) {
    Dice dice(kind[0] == 0 ? 1 : 2);
    const auto writer = connect();
    make_roads(*writer, kind);
    const std::array old{connect(), connect()};
    for (const auto& reader : old) reader->run("BEGIN ISOLATION LEVEL REPEATABLE READ");
    for (int round = 0; round < 120 && !HasFailure(); ++round) {
      SCOPED_TRACE(fmt::format("round {} {}", round, kind));
      edit_and_compare(*writer, session(), dice);
      for (const auto& reader : old) {
        compare_searches(*reader, dice, 1);
        if (dice.below(6) == 0) reader->run("COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ");
      }
      if (dice.below(4) == 0) writer->run("VACUUM (TRUNCATE off) roads");
      if (round % 20 < 19) continue;
      for (const auto& reader : old) reader->run("COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ");
      constexpr std::array kRewrites{"TRUNCATE roads; INSERT INTO roads TABLE road_grid", "VACUUM FULL roads",
                                     "BEGIN; TRUNCATE roads; ROLLBACK", "REINDEX TABLE roads", "VACUUM roads"};
      writer->run(kRewrites.at(static_cast<std::size_t>(round / 20) % kRewrites.size()));
    }
  }
}

// A search may read the table if VACUUM moves the index's rows under it, but that must stay rare.
TEST_P(Roads, SearchesAreRightBesideWritesAndVacuum) {
  make_roads(session());
  std::atomic<bool> goes_on = true;
  const auto repeat = [&](std::uint32_t seed, auto action) {
    return std::async(std::launch::async, [&goes_on, seed, action] {
      const auto own = connect();
      for (Dice dice(seed); goes_on;) action(*own, dice);
    });
  };
  std::atomic<int> searches = 0;
  std::atomic<int> served = 0;
  const auto read = [&](Session& own, Dice& dice) {
    own.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
    served += compare_search(own, dice.search()) ? 1 : 0;
    own.run("COMMIT");
    if (++searches >= 900 || HasFailure()) goes_on = false;
  };
  std::array all{repeat(1, [](Session& own, Dice& dice) { own.run(dice.edit() + "; SELECT pg_sleep(0.002)"); }),
                 repeat(2, [](Session& own, Dice& /*dice*/) { own.run("VACUUM (TRUNCATE off) roads"); }),
                 repeat(3, read), repeat(4, read), repeat(5, read)};
  all.back().wait();
  goes_on = false;
  for (auto& thread : all) thread.get();
  EXPECT_GT(served, searches * 9 / 10);
}

TEST_P(Roads, AreRightAfterACrashAndOnAStandby) {
  const Cluster primary;
  auto writer = primary.connect(GetParam());
  make_roads(*writer);
  const Cluster standby("hot_standby_feedback = on", &primary);
  const auto reader = standby.connect(GetParam());
  Dice dice(3);
  for (int round = 0; round < 12; ++round) {
    writer->run(dice.edit());
    if (round % 3 == 0) writer->run("VACUUM roads");
    writer->run("BEGIN;" + dice.edit());
    primary.connect(GetParam())->run("CHECKPOINT");
    standby.catch_up(primary);
    compare_anew(*reader, dice, 5);
    if (round == 4) kill(engine_pid(*primary.connect(GetParam())), SIGKILL);
    if (round == 8) {
      primary.stop("immediate");
      ASSERT_TRUE(primary.try_start());
      writer = primary.connect(GetParam());
    } else {
      writer->run("COMMIT");
    }
    ASSERT_TRUE(eventually([&] { return outcome_of(*writer, "SELECT minima.engine()") == "no error"; }));
    compare_anew(*writer, dice, 5);
  }
}

// Each transaction reads the roads and then closes one, so no order of the two gives what both saw.
TEST_P(Roads, SerializableSeesTheRead) {
  const std::string search = fmt::format("SELECT * FROM minima.path_cost('{}', 1, 144);", kIndexedRoads);
  for (const bool reads_after_the_write : {false, true}) {
    make_roads(session());
    session().run("CREATE INDEX ON roads (id); CREATE TABLE IF NOT EXISTS plans (cost float8)");
    session().run("VACUUM roads");
    const auto other = connect();
    session().run("BEGIN ISOLATION LEVEL SERIALIZABLE;" + (reads_after_the_write ? "SELECT 1" : search));
    other->run("BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE plans; DELETE FROM roads WHERE id = 2; COMMIT");
    EXPECT_EQ(outcome_of(session(), (reads_after_the_write ? search : "") + "INSERT INTO plans VALUES (1); COMMIT"),
              "40001");
    session().run("ROLLBACK");
    EXPECT_EQ(session().value("SELECT cached FROM minima.last_run()"), "t");
  }
}

// A hierarchy adds costs up in another order, which shows in the last digits of sums of sevenths.
bool gets_a_hierarchy(Session& session) {
  session.run("UPDATE roads SET cost = abs(cost) / 7, reverse_cost = abs(reverse_cost) / 7 WHERE cost = round(cost)");
  const std::string errors = fmt::format(R"(
      SELECT max(abs(a.agg_cost / b.agg_cost - 1)) BETWEEN 1e-17 AND 1e-12
      FROM (SELECT array_agg(v::bigint) AS v FROM generate_series(1, 145) AS v) AS all_vertices,
           minima.path_cost('{0}', v, v) AS a JOIN minima.path_cost('{0} OFFSET 0', v, v) AS b USING (start_vid, end_vid))",
                                         kIndexedRoads);
  session.run(errors);
  await_hierarchy(session);
  return session.value(errors) == "t";
}

TEST_P(Roads, GetAHierarchyAlsoAfterANewRoad) {
  make_roads(session());
  EXPECT_TRUE(gets_a_hierarchy(session()));
  session().run("INSERT INTO roads VALUES (400, 1, 145, 1, 1), (401, 145, 144, 1, 1)");
  EXPECT_TRUE(gets_a_hierarchy(session()));
  const std::string held =
      "SELECT count(*) FROM minima.indexes WHERE index = 'roads_edge_idx'::regclass AND host_bytes > 6e4";
  EXPECT_EQ(session().value(held), "1");
}

TEST_P(Roads, AreReadFromTheTableWhereTheIndexWouldBeWrong) {
  make_roads(session());
  session().run("DROP INDEX roads_edge_idx");
  const auto old = connect();
  old->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  // These updates are HOT, so the new index has only their last versions.
  session().run("UPDATE roads SET cost = any_cost() WHERE id % 5 = 0");
  session().run("CREATE INDEX ON roads USING minima (minima.edge(id, source, target, cost, reverse_cost))");
  EXPECT_FALSE(compare_search(*old, "reachable({0}, ARRAY[1, 70])"));
  old->run("COMMIT; SELECT pg_current_xact_id()");
  old->run("BEGIN");
  EXPECT_TRUE(compare_search(*old, "reachable({0}, ARRAY[1, 70])"));
}

// The rows that tangle the graph are rolled back, and then removed.
TEST_P(Roads, StayPlainWithoutSmallSeparators) {
  make_roads(session());
  session().run(
      "BEGIN; INSERT INTO roads SELECT 1000 + i, ceil(random() * 7e4), ceil(random() * 7e4), any_cost(), any_cost() "
      "FROM generate_series(1, 250000) AS i");
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(compare_search(session(), "shortest_path({0}, 1, ARRAY[9000, 60000])"));
    await_hierarchy(session());
  }
  session().run("ROLLBACK");
  session().run("VACUUM roads");
  EXPECT_TRUE(gets_a_hierarchy(session()));
}

TEST_P(Roads, AreContractedOnlyWithMemoryToSpare) {
  const Cluster cluster("minima.memory_limit = 32MB");
  const auto own = cluster.connect(GetParam());
  make_roads(*own);
  EXPECT_FALSE(gets_a_hierarchy(*own));
  own->run("ALTER SYSTEM SET minima.memory_limit = '200MB'");
  own->run("SELECT pg_reload_conf()");
  EXPECT_TRUE(eventually([&] { return gets_a_hierarchy(*own); }));

  own->run("SET allow_in_place_tablespaces = on");
  own->run("CREATE TABLESPACE other LOCATION ''");
  const std::string move = "BEGIN; ALTER TABLE roads SET TABLESPACE other;";
  EXPECT_TRUE(
      mentions(error_of(*own, move + "INSERT INTO roads VALUES (1, 1, 144, 4, 4)"), {"moved table", "REINDEX"}));
  own->run("ROLLBACK;" + move + "REINDEX TABLE roads; INSERT INTO roads VALUES (1, 1, 144, 4, 4); ROLLBACK; BEGIN");
  EXPECT_TRUE(compare_search(*own, "graph_components({0}, true)"));
}

INSTANTIATE_ON_BOTH_DEVICES(Roads);

}  // namespace
}  // namespace minima::testing
