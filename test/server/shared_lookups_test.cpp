// Lookups that share passes and searches, in copies that are whole and in copies that are lean.
#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <future>
#include <set>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

// Vectors repeat after 4,500 rows. They take 18 MB.
constexpr const char* kSharedTable = R"(
  CREATE FUNCTION embedding(seed int) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN minima.pack(ARRAY(
      SELECT sin(seed % 4500) * hashint4(i) + cos(seed % 4500 * 7) * hashint4(-i) + hashint4(seed % 4500 * 500 + i) / 4
      FROM generate_series(1, 384) AS i));
  CREATE TABLE t AS SELECT i AS id, i % 100 AS tenant, embedding(i), sha256(int4send(i % 300)) AS print
  FROM generate_series(1, 12000) AS i;
  CREATE INDEX ON t (tenant);
  CREATE INDEX ON t USING minima (embedding minima.float_ops);
  CREATE INDEX ON t USING minima (print);
  ANALYZE t)";

class Crowd {
 public:
  Crowd(std::string device, const std::string& settings)
      : device_(std::move(device)), cluster_(settings + "\nenable_seqscan = off\njit = off\nsynchronous_commit = off") {
    cluster_.connect("cpu")->run(kSharedTable);
  }

  // Returns the memory that the copies take in the end.
  double run() {
    std::vector<std::future<void>> threads;
    for (const auto act : {&Crowd::write, &Crowd::send_bad_value, &Crowd::look_up, &Crowd::look_up, &Crowd::look_up,
                           &Crowd::look_up, &Crowd::look_up, &Crowd::look_up}) {
      threads.push_back(std::async(std::launch::async, &Crowd::keep_going, this, act,
                                   Random(static_cast<std::uint32_t>(threads.size()))));
    }
    const auto session = cluster_.connect("cpu");
    for (std::uint32_t fault = 1; fault <= faults_to_inject(); ++fault) {
      await_lookups(30);
      if (fault % 4 == 0) kill(engine_pid(*session), SIGKILL);
      session->run(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> "
          "pg_backend_pid() AND random() < 0.4");
    }
    stopped_ = true;
    threads.clear();
    for (const char* const sign :
         {"ThreadSanitizer", "engine: child process exited", "terminated by signal 11", "terminated by signal 6"})
      EXPECT_FALSE(mentions(cluster_.log(), {sign})) << cluster_.log();
    session->run("SELECT FROM t ORDER BY minima.l2_distance(embedding, embedding(1)) LIMIT 1");
    return std::stod(session->value("SELECT sum(host_bytes) FROM minima.indexes"));
  }

 private:
  // Under a sanitizer on a busy machine, loading an index alone can take a minute.
  void await_lookups(std::uint32_t count) {
    const std::uint32_t enough = lookups_ + count;
    if (eventually([&] { return stopped_ || lookups_ >= enough; }, std::chrono::minutes(3))) return;
    ADD_FAILURE() << "the lookups stand still";
    stopped_ = true;
  }

  void keep_going(void (Crowd::*act)(Session&, Random&), Random random) {
    while (!stopped_) {
      try {
        for (const auto session = cluster_.connect(device_); !stopped_;) (this->*act)(*session, random);
      } catch (const SqlError& error) {
        EXPECT_TRUE((std::set<std::string>{"08001", "57014", "58000"}.contains(error.sqlstate()))) << error.what();
      }
    }
  }

  // It waits, or a slow engine would do nothing but catch up.
  void write(Session& session, Random& random) {
    await_lookups(20);
    session.run(fmt::format("UPDATE t SET embedding = embedding(id + {}) WHERE tenant / 10 = {}", random.between(1, 99),
                            random.between(0, 9)));
    session.run("VACUUM (INDEX_CLEANUP on) t");
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): one of the acts
  void send_bad_value(Session& session, Random& random) {
    const char* const value =
        random.between(0, 1) == 0 ? "substr(embedding(1), 5)" : "overlay(embedding(1) PLACING '\\x0000c07f' FROM 1)";
    const std::string outcome =
        outcome_of(session, fmt::format("SELECT id FROM t ORDER BY minima.l2_distance(embedding, {}) LIMIT 1", value));
    EXPECT_TRUE((std::set<std::string>{"22000", "57014"}.contains(outcome))) << outcome;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  // The later lookups of a transaction have an old snapshot. No index serves a column with something appended.
  void look_up(Session& session, Random& random) {
    constexpr std::array kFunctions{"cosine_distance", "l2_distance", "l1_distance", "negative_inner_product"};
    session.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
    for (std::uint32_t left = random.between(1, 6); left > 0; --left, ++lookups_) {
      const std::uint32_t kind = random.between(0, 5);
      const std::string lookup =
          kind >= kFunctions.size()
              ? fmt::format("WHERE minima.slices_within(print{{}}, sha256(int4send({})), 16, 4, {}) ORDER BY id",
                            random.between(0, 299), 30 * (kind - 4))
              : fmt::format("WHERE tenant < {} ORDER BY minima.{}(embedding{{}}, embedding({})), id LIMIT {}",
                            random.between(0, 1) == 0 ? 100 : 5, kFunctions.at(kind), random.between(0, 9999),
                            1U << random.between(0, 8));
      const auto ids = [&](const char* more) {
        return session.run("SELECT id FROM t " + fmt::format(fmt::runtime(lookup), more));
      };
      EXPECT_EQ(ids(""), ids(" || ''")) << lookup;
    }
    session.run("COMMIT");
  }

  std::string device_;
  Cluster cluster_;
  std::atomic<bool> stopped_ = false;
  std::atomic<std::uint32_t> lookups_ = 0;
};

class SharedLookups : public OnDevice {};

TEST_P(SharedLookups, EqualScansWhoeverSharesThem) { EXPECT_GT(Crowd(GetParam(), "").run(), 18e6); }

TEST_P(SharedLookups, EqualScansInALeanCopy) {
  const double bytes = Crowd(GetParam(), "minima.memory_limit = 34MB").run();
  EXPECT_GT(bytes, 2e6);
  EXPECT_LT(bytes, 12e6);
}

INSTANTIATE_ON_BOTH_DEVICES(SharedLookups);

}  // namespace
}  // namespace minima::testing
