// Several cards, for which two halves of one stand in.
#include <fmt/core.h>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

class Cards : public OnDevice {};

constexpr const char* kUsableCards = "SELECT usable, memory FROM minima.devices() WHERE device = 'gpu'";

std::string digest_of(Session& session, const std::string& rows) {
  return session.value(fmt::format("SELECT concat(count(*), ' ', md5(string_agg(r::text, ''))) FROM ({}) AS r", rows));
}

// Returns the digest of a call's rows, and the cards that it had.
std::pair<std::string, std::string> digest_and_cards(const Cluster& cluster, const std::string& call) {
  const auto session = cluster.connect("gpu");
  const auto watcher = cluster.connect("cpu");
  session->send("CREATE TEMPORARY TABLE found AS SELECT * FROM minima." + call);
  Rows cards;
  EXPECT_TRUE(eventually([&] {
    return !(cards = watcher->run("SELECT array_agg(card) FROM minima.card_activity GROUP BY pid")).empty();
  })) << call;
  session->receive();
  return {digest_of(*session, "TABLE found ORDER BY 1, 2"), cards.empty() ? "" : cards[0][0]};
}

TEST_P(Cards, TwoHalvesShareLargeSearchesAndGiveTheRowsOfTheWhole) {
  const Cluster whole;
  const Cluster halves("minima.gpus = '0, 0'");
  const std::string memory = whole.connect("cpu")->run(kUsableCards).at(0).at(1);
  const std::vector<std::string> half{"t", std::to_string(std::stoull(memory) / 2)};
  EXPECT_EQ(halves.connect("cpu")->run(kUsableCards + std::string(" AND usable")), (Rows{half, half}));
  for (const Cluster* const cluster : {&whole, &halves}) {
    cluster->connect("cpu")->create_table("bytes", Random(1).vectors(30'000, 4000, 4000));
    cluster->connect("cpu")->create_table("floats", Random(2).float_vectors(200'000, 128));
  }
  for (const char* const call :
       {"slice_pairs('TABLE bytes', 264, 264, 67)", "slice_neighbors('TABLE bytes', 264, 264, 10)",
        "vector_pairs('TABLE floats', 50, 'l1')", "vector_neighbors('TABLE floats', 3, 'l1')"}) {
    const auto [expected, one] = digest_and_cards(whole, call);
    EXPECT_EQ(one, "{0}");
    EXPECT_EQ(digest_and_cards(halves, call), std::pair(expected, std::string("{0,0}"))) << call;
  }

  const auto session = halves.connect("gpu");
  session->run("CALL minima.store_slice_neighbors('stored', 'TABLE bytes', 264, 264, 10, parts => 5)");
  EXPECT_EQ(digest_of(*session, "TABLE stored ORDER BY 1, 3"),
            digest_of(*whole.connect("gpu"), "SELECT * FROM minima.slice_neighbors('TABLE bytes', 264, 264, 10)"));

  const auto watcher = halves.connect("cpu");
  start_in_engine(*session, *watcher, "SELECT * FROM minima.slice_neighbors('TABLE bytes', 264, 1)");
  session->cancel();
  EXPECT_EQ(outcome_of(*session), "57014");
  EXPECT_TRUE(eventually([&] { return shows_no_calls(*watcher); }));

  // This is cancelled while it stores rows, and the cards work ahead.
  session->send("CALL minima.store_slice_pairs('endless', 'TABLE bytes', 264, 264, parts => 2)");
  EXPECT_TRUE(
      eventually([&] { return watcher->run("SELECT FROM minima.card_activity WHERE state = 'idle'").size() == 2; }));
  session->cancel();
  EXPECT_EQ(outcome_of(*session), "57014");
  EXPECT_TRUE(eventually([&] { return shows_no_calls(*watcher); }));
  EXPECT_EQ(session->value("SELECT restarts FROM minima.engine()"), "0");
}

// Each index takes 26 MB of codes, so one half has no room for both.
TEST_P(Cards, EachHasItsOwnLimitAndItsOwnIndexes) {
  const Cluster cluster("minima.gpus = '0,0'\nminima.gpu_memory_limit = 48MB");
  const auto session = cluster.connect("gpu");
  const auto lookup = [&](const char* table, const char* more) {
    return session->run(fmt::format(
        "SELECT id FROM {0} ORDER BY minima.l2_distance(data{1}, (SELECT data FROM {0} WHERE id = 7)) LIMIT 10", table,
        more));
  };
  for (const char* const table : {"first", "second"}) {
    session->create_table(table, Random(1).float_vectors(100'000, 256));
    session->run(fmt::format("CREATE INDEX ON {0} USING minima (data minima.float_ops); ANALYZE {0}", table));
  }
  for (const char* const table : {"first", "second", "first"}) EXPECT_EQ(lookup(table, ""), lookup(table, " || ''"));
  EXPECT_EQ(session->value("SELECT count(*) FROM minima.indexes WHERE gpu_bytes > 24e6"), "2");
}

TEST_P(Cards, AMissingOneLeavesTheOthersWorkingAndAReloadChangesThem) {
  const Cluster cluster("minima.gpus = '63, 0'");
  const auto session = cluster.connect("gpu");
  EXPECT_EQ(session->value(kShortCall), kShortAnswer);
  EXPECT_EQ(session->run("SELECT usable, detail FROM minima.devices() WHERE device = 'gpu'").at(0),
            (std::vector<std::string>{"f", "card 63: the machine has no such card"}));
  const int before = engine_pid(*session);
  session->run("ALTER SYSTEM SET minima.gpus = '0,0,0'");
  session->run("SELECT pg_reload_conf()");
  EXPECT_TRUE(eventually([&] { return has_ended(before); }));
  EXPECT_EQ(session->run(kUsableCards + std::string(" AND usable")).size(), 3);
  EXPECT_EQ(session->value(kShortCall), kShortAnswer);
}

INSTANTIATE_TEST_SUITE_P(On, Cards, ::testing::Values("gpu"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace minima::testing
