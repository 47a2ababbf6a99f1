// Batch jobs whose parts run on nodes.
#include <fmt/core.h>

#include "server/with_engine.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

// While a connection holds lock 1, a job stops between storing its fourth part's rows and recording them.
constexpr const char* kTablesAndGate = R"(
  CREATE SCHEMA hidden; CREATE TYPE hidden.code AS (word text, number int);
  CREATE TABLE corpus AS SELECT date '2020-01-01' + i AS day, sha512(int4send(i)) || sha256(int4send(i / 2)) AS data FROM generate_series(1, 300) AS i;
  CREATE TABLE points AS SELECT ('it''s "' || i % 5, i)::hidden.code, ARRAY[i % 7, i % 11, i % 13] FROM generate_series(1, 300) AS i;
  CREATE FUNCTION gate() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock_shared(1) FROM minima.jobs WHERE parts_done = 3 AND finished IS NULL;
  END $$;
  CREATE EVENT TRIGGER gate ON ddl_command_start WHEN TAG IN ('COMMENT') EXECUTE FUNCTION gate())";

struct Stored {
  const char* search;
  const char* arguments;
};

// The first gives more rows in a part than one fetch takes.
constexpr std::array kJobs{Stored{"slice_pairs", "'SELECT i, int4send(i) FROM generate_series(1, 600) AS i', 4, 4"},
                           Stored{"slice_neighbors", "'TABLE corpus', 4, 1, 20"},
                           Stored{"vector_pairs", "'TABLE points', 0.01"},
                           Stored{"vector_neighbors", "'TABLE points', 5, 'l2'"}};

std::string call_of(const Stored& job, const char* server) {
  return fmt::format("CALL minima.store_{}('found', {}, server => {})", job.search, job.arguments, server);
}

void expect_the_rows_of_a_local_job(Session& session, const Stored& job) {
  session.run("ALTER TABLE found RENAME TO of_nodes");
  session.run(call_of(job, "NULL"));
  const Rows expected = session.run("TABLE found ORDER BY 1, 2");
  EXPECT_GT(expected.size(), 500);
  EXPECT_TRUE(session.run("TABLE of_nodes ORDER BY 1, 2") == expected) << job.search;
  EXPECT_EQ(session.value("SELECT count(*) FROM minima.jobs WHERE finished IS NOT NULL"), "2");
  session.run("DROP TABLE found, of_nodes");
}

void send_until_gate(Session& session, Session& keeper, const std::string& call) {
  keeper.run("SELECT pg_advisory_lock(1)");
  session.send(call);
  ASSERT_TRUE(eventually([&] { return !keeper.run("SELECT FROM pg_locks WHERE NOT granted").empty(); }));
}

void expect_a_job_to_outlive_a_node(const Nodes& nodes, Session& caller, const Stored& job, const char* next_server) {
  const auto keeper = nodes.primary.connect("cpu");
  send_until_gate(caller, *keeper, call_of(job, "'two'"));
  nodes.second.stop("immediate");
  keeper->run("SELECT pg_advisory_unlock_all()");
  EXPECT_TRUE(mentions(error_of(caller), {"node second: "}));
  EXPECT_EQ(caller.value("SELECT parts_done BETWEEN 4 AND 7 AND parts = 8 FROM minima.jobs"), "t");
  const auto watcher = nodes.first.connect("cpu");
  EXPECT_TRUE(eventually([&] { return shows_no_calls(*watcher) && has_no_callers(*watcher); }));
  caller.run(call_of(job, next_server));
  expect_the_rows_of_a_local_job(caller, job);
  ASSERT_TRUE(nodes.second.try_start());
  nodes.catch_up();
}

void expect_callers_to_share_a_job(const Nodes& nodes, Session& caller) {
  const auto keeper = nodes.primary.connect("cpu");
  const auto local = nodes.primary.connect("cpu");
  const auto other = nodes.primary.connect("cpu");
  send_until_gate(caller, *keeper, call_of(kJobs[1], "'three'"));
  local->send(call_of(kJobs[1], "NULL"));
  other->send(call_of(kJobs[1], "'two'"));
  ASSERT_TRUE(eventually([&] { return keeper->value("SELECT count(*) FROM pg_locks WHERE NOT granted") == "3"; }));
  caller.cancel();
  EXPECT_EQ(outcome_of(caller), "57014");
  keeper->run("SELECT pg_advisory_unlock_all()");
  EXPECT_EQ(error_of(*local), "no error");
  EXPECT_EQ(error_of(*other), "no error");
  expect_the_rows_of_a_local_job(caller, kJobs[1]);
}

void expect_one_reading_and_no_other_rows(const Nodes& nodes, Session& caller) {
  const auto watcher = nodes.first.connect("cpu");
  const auto scans = [&] {
    EXPECT_TRUE(eventually([&] { return has_no_callers(*watcher); }));
    return std::stoi(watcher->value("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'corpus'"));
  };
  const int before = scans();
  caller.run(call_of(kJobs[1], "'one'"));
  EXPECT_EQ(scans(), before + 1);
  caller.run("DELETE FROM corpus WHERE day = '2020-01-02'");
  nodes.catch_up();
  EXPECT_TRUE(mentions(error_of(caller, call_of(kJobs[1], "'two'")), {"22000", "have changed"}));
  EXPECT_TRUE(eventually([&] { return has_no_callers(*watcher); }));
}

class NodeJobs : public OnDevice {};

TEST_P(NodeJobs, StoreTheRowsOfALocalJobWhateverHappensToTheNodes) {
  const Nodes nodes("extra_float_digits = 0\nDateStyle = 'SQL, DMY'\nminima.device = " + GetParam());
  const auto caller = nodes.primary.connect(GetParam());
  caller->run(kTablesAndGate);
  caller->run("SET extra_float_digits = 1; SET DateStyle = 'SQL, MDY'");
  nodes.catch_up();
  for (const Stored& job : kJobs) {
    caller->run(call_of(job, "'two'"));
    expect_the_rows_of_a_local_job(*caller, job);
  }
  expect_a_job_to_outlive_a_node(nodes, *caller, kJobs[1], "'one'");
  expect_a_job_to_outlive_a_node(nodes, *caller, kJobs[2], "NULL");
  expect_callers_to_share_a_job(nodes, *caller);
  expect_one_reading_and_no_other_rows(nodes, *caller);
}

INSTANTIATE_ON_BOTH_DEVICES(NodeJobs);

}  // namespace
}  // namespace minima::testing
