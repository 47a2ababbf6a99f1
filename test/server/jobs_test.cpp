// Batch jobs that are interrupted, shared, and dumped.
#include <fmt/core.h>

#include <csignal>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

// While a connection holds lock 1, a job stops between storing its fourth part's rows and recording them.
constexpr const char* kCorpusAndGate = R"(
  DROP SCHEMA IF EXISTS batch CASCADE; CREATE SCHEMA batch;
  CREATE TABLE batch.corpus AS SELECT i, sha512(int4send(i)) || sha256(int4send(i / 2)) AS data FROM generate_series(1, 300) AS i;
  CREATE FUNCTION batch.gate() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock_shared(1) FROM minima.jobs WHERE target LIKE 'batch.%' AND parts_done = 3 AND finished IS NULL;
  END $$;
  CREATE EVENT TRIGGER gate ON ddl_command_start WHEN TAG IN ('COMMENT') EXECUTE FUNCTION batch.gate())";

// `kind` is pairs or neighbors, with a threshold or a k of 20.
std::string job_call(const std::string& kind) {
  return fmt::format("CALL minima.store_slice_{0}('batch.{0}', 'TABLE batch.corpus', 4, 1, 20, parts => 10)", kind);
}

void await_waiting(Session& watcher, int connections) {
  ASSERT_TRUE(eventually([&] {
    return watcher.value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted") ==
           std::to_string(connections);
  }));
}

void run_to_gate(Session& session, Session& watcher, const std::string& kind) {
  watcher.run("SELECT pg_advisory_lock(1)");
  session.send(job_call(kind));
  await_waiting(watcher, 1);
}

void open_gate(Session& watcher) { watcher.run("SELECT pg_advisory_unlock_all()"); }

// The parts that are done, and whether the table has as many rows as they stored.
std::string state_of(Session& session, const std::string& kind) {
  return session.value(
      fmt::format("SELECT parts_done || ' ' || (rows = (SELECT count(*) FROM batch.{0})) FROM minima.jobs WHERE target "
                  "= 'batch.{0}'",
                  kind));
}

void expect_one_call_of_rows(Session& session, const std::string& kind) {
  const Rows expected =
      session.run(fmt::format("SELECT * FROM minima.slice_{}('TABLE batch.corpus', 4, 1, 20) ORDER BY 1, 2", kind));
  EXPECT_GT(expected.size(), 1000);
  EXPECT_TRUE(session.run(fmt::format("TABLE batch.{} ORDER BY 1, 2", kind)) == expected) << kind;
  EXPECT_EQ(state_of(session, kind), "10 true");
}

class BatchJobs : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped()) session().run(kCorpusAndGate);
  }
  void TearDown() override {
    if (!IsSkipped()) Session().run("DROP SCHEMA batch CASCADE");
  }

  void cancel_at_gate(const std::string& kind) {
    Session watcher;
    run_to_gate(session(), watcher, kind);
    session().cancel();
    EXPECT_EQ(outcome_of(session()), "57014");
    EXPECT_EQ(state_of(session(), kind), "3 true");
    open_gate(watcher);
  }

  static constexpr std::array kKinds{"pairs", "neighbors"};
};

TEST_P(BatchJobs, GoOnAfterACancel) {
  for (const char* kind : kKinds) {
    cancel_at_gate(kind);
    EXPECT_TRUE(eventually([&] { return shows_no_calls(session()); }));
    session().run(job_call(kind));
    EXPECT_EQ(session().value("SELECT device FROM minima.last_run()"), GetParam());
    expect_one_call_of_rows(session(), kind);
    EXPECT_TRUE(eventually([&] { return shows_no_calls(session()); }));
  }
}

TEST_P(BatchJobs, OfVectorsWithUuidsGoOnAfterACancel) {
  session().run(
      "CREATE VIEW batch.floats AS SELECT md5(i::text)::uuid, minima.unpack(data, 'int8') FROM batch.corpus;"
      "CREATE VIEW batch.hashes AS SELECT md5(i::text)::uuid, data FROM batch.corpus");
  Session watcher;
  for (const auto& [kind, arguments] : {std::pair("pairs", "'TABLE batch.floats', 0.9"),
                                        {"neighbors", "'TABLE batch.floats', 5, 'l2'"},
                                        {"neighbors", "'TABLE batch.hashes', 5, 'hamming'"}}) {
    const std::string call =
        fmt::format("CALL minima.store_vector_{0}('batch.{0}', {1}, parts => 10)", kind, arguments);
    watcher.run("SELECT pg_advisory_lock(1)");
    session().send(call);
    await_waiting(watcher, 1);
    session().cancel();
    EXPECT_EQ(outcome_of(session()), "57014");
    EXPECT_EQ(state_of(session(), kind), "3 true");
    open_gate(watcher);
    session().run(call);
    const Rows expected =
        session().run(fmt::format("SELECT * FROM minima.vector_{}_by(NULL::uuid, {}) ORDER BY 1, 2", kind, arguments));
    EXPECT_GT(expected.size(), 1000);
    EXPECT_TRUE(session().run(fmt::format("TABLE batch.{} ORDER BY 1, 2", kind)) == expected) << arguments;
    session().run(fmt::format("DROP TABLE batch.{}", kind));
  }
}

TEST_P(BatchJobs, GoOnAfterAnEngineCrash) {
  for (const char* kind : kKinds) {
    Session watcher;
    run_to_gate(session(), watcher, kind);
    const int engine = engine_pid(watcher);
    kill(engine, SIGKILL);
    ASSERT_TRUE(eventually([&] { return has_ended(engine); }));
    open_gate(watcher);
    EXPECT_EQ(outcome_of(session()), "58000");
    EXPECT_EQ(state_of(session(), kind), "4 true");
    session().run(job_call(kind));
    expect_one_call_of_rows(session(), kind);
  }
}

TEST_P(BatchJobs, GoOnAfterAnImmediateStop) {
  const Cluster cluster;
  cluster.connect("cpu")->run(kCorpusAndGate);
  for (const char* kind : kKinds) {
    {
      const auto caller = cluster.connect(GetParam());
      const auto watcher = cluster.connect("cpu");
      run_to_gate(*caller, *watcher, kind);
      cluster.stop("immediate");
    }
    ASSERT_TRUE(cluster.try_start());
    const auto caller = cluster.connect(GetParam());
    EXPECT_EQ(state_of(*caller, kind), "3 true");
    caller->run(job_call(kind));
    expect_one_call_of_rows(*caller, kind);
  }
}

TEST_P(BatchJobs, TwoConnectionsShareThePartsAndOneTakesOverFromTheOther) {
  for (const char* kind : kKinds) {
    Session watcher;
    const auto second = connect();
    second->run("SET default_transaction_isolation = 'serializable'");
    run_to_gate(session(), watcher, kind);
    second->send(job_call(kind));
    await_waiting(watcher, 2);
    EXPECT_EQ(
        watcher.run(
            "SELECT objid, pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND objid < 10 ORDER BY 1"),
        (Rows{{"3", std::to_string(session().backend_pid())}, {"4", std::to_string(second->backend_pid())}}));
    session().cancel();
    EXPECT_EQ(outcome_of(session()), "57014");
    open_gate(watcher);
    second->receive();
    expect_one_call_of_rows(*second, kind);
  }
}

TEST_P(BatchJobs, DroppingTheRecordWaitsForThePartAndEndsTheJob) {
  Session watcher;
  Session owner;
  run_to_gate(session(), watcher, "pairs");
  owner.send("DROP POLICY minima_job ON batch.pairs");
  ASSERT_TRUE(eventually([&] { return watcher.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == "2"; }));
  open_gate(watcher);
  EXPECT_EQ(outcome_of(owner), "no error");
  EXPECT_EQ(outcome_of(session()), "55000");
  EXPECT_NE(session().value("SELECT count(*) FROM batch.pairs"), "0");
}

TEST_P(BatchJobs, ManyConnectionsMayBeginTogether) {
  for (const char* kind : kKinds) {
    const std::array callers{connect(), connect(), connect(), connect()};
    for (const auto& caller : callers) caller->send(job_call(kind));
    for (const auto& caller : callers) {
      caller->receive();
      EXPECT_EQ(state_of(*caller, kind), "10 true");
    }
    expect_one_call_of_rows(session(), kind);
  }
}

TEST_P(BatchJobs, GoOnInAnotherDatabaseAfterAnOrdinaryRolesDump) {
  cancel_at_gate("pairs");
  for (const char* statement :
       {"DROP FUNCTION batch.gate CASCADE", "CREATE ROLE batch_user", "ALTER SCHEMA batch OWNER TO batch_user",
        "ALTER TABLE batch.corpus OWNER TO batch_user", "ALTER TABLE batch.pairs OWNER TO batch_user",
        "CREATE DATABASE restored"}) {
    session().run(statement);
  }
  run_command(R"(pg_dump -d "$MINIMA_TEST_CLUSTER" --role batch_user -n batch -n minima -e pg_minima |
                 psql -Xq -d "$MINIMA_TEST_CLUSTER dbname=restored" -v ON_ERROR_STOP=1 -o /dev/null)");
  {
    Session restored(output_of(R"(printf %s "$MINIMA_TEST_CLUSTER dbname=restored")"));
    restored.run("SET ROLE batch_user; SET minima.device = " + GetParam());
    EXPECT_EQ(state_of(restored, "pairs"), "3 true");
    restored.run(job_call("pairs"));
    expect_one_call_of_rows(restored, "pairs");
  }
  session().run("DROP DATABASE restored WITH (FORCE)");
  session().run("REASSIGN OWNED BY batch_user TO CURRENT_USER; DROP ROLE batch_user");
}

TEST_P(BatchJobs, RefuseChangedRowsButNotAnotherOrderOrText) {
  cancel_at_gate("pairs");
  session().run("ALTER TABLE batch.corpus RENAME TO original");
  for (const char* changed :
       {"SELECT * FROM batch.original WHERE i <> 300", "TABLE batch.original UNION VALUES (301, bytea 'x')",
        "SELECT CASE i WHEN 300 THEN 301 ELSE i END, data FROM batch.original",
        "SELECT i, set_bit(data, 5, (get_bit(data, 5) + (i = 7)::int) % 2) FROM batch.original"}) {
    session().run(fmt::format("CREATE VIEW batch.corpus AS {}", changed));
    EXPECT_TRUE(mentions(error_of(session(), job_call("pairs")), {"22000", "the rows of query have changed"}))
        << changed;
    session().run("DROP VIEW batch.corpus");
  }
  session().run("CREATE VIEW batch.corpus AS TABLE batch.original UNION VALUES (0, NULL::bytea) ORDER BY 2");
  session().run("CREATE TABLE batch.taken AS TABLE batch.pairs LIMIT 1; INSERT INTO batch.pairs TABLE batch.taken");
  EXPECT_TRUE(mentions(error_of(session(), job_call("pairs")), {"22000", "but its batch job has stored"}));
  session().run(
      "DELETE FROM batch.pairs AS p USING batch.taken AS t WHERE (p.id_a, p.id_b) = (t.id_a, t.id_b); INSERT INTO "
      "batch.pairs TABLE batch.taken");
  session().run(
      "CALL minima.store_slice_pairs('batch.pairs', 'SELECT * FROM batch.original WHERE i <= 300', 4, 1, 20)");
  expect_one_call_of_rows(session(), "pairs");
}

INSTANTIATE_ON_BOTH_DEVICES(BatchJobs);

}  // namespace
}  // namespace minima::testing
