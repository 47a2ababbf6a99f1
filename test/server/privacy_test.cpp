// What one connection can learn of another's calls. sql/roles.sql tests what a role can reach through its own.
#include "server/with_engine.hpp"

namespace minima::testing {
namespace {

class Privacy : public OnDevice {};

TEST_P(Privacy, ACallIsVisibleAsInPgStatActivity) {
  const auto watcher = connect();
  watcher->run(
      "DROP ROLE IF EXISTS minima_owner, minima_member, minima_monitor, minima_stranger; CREATE ROLE minima_owner; "
      "CREATE ROLE minima_member IN ROLE minima_owner; CREATE ROLE minima_monitor IN ROLE pg_read_all_stats; "
      "CREATE ROLE minima_stranger");
  session().run("SET SESSION AUTHORIZATION minima_owner");
  start_in_engine(session(), *watcher);
  const auto seen_by = [&](const char* role) {
    return watcher->value(
        fmt::format("SET ROLE {}; SELECT num_nonnulls(operation, device, state, done, total, started) FROM "
                    "minima.activity WHERE pid = {}",
                    role, session().backend_pid()));
  };
  for (const char* const role : {"minima_owner", "minima_member", "minima_monitor"})
    EXPECT_EQ(seen_by(role), "6") << role;
  EXPECT_EQ(seen_by("minima_stranger"), "0");
  session().cancel();
  EXPECT_EQ(outcome_of(session()), "57014");
}

// Two connections take turns with the same calls, on 0x7f and on zeros, so each gets the memory that the other freed.
// The lengths are ragged, so that any padding that was read would count.
TEST_P(Privacy, AnothersBytesNeverShowInAResult) {
  const auto results_for = [](Session& caller, const char* byte) {
    const std::string rows =
        fmt::format("SELECT i, decode(repeat(''{}'', 1001 + i), ''hex'') FROM generate_series(1, 300) AS i", byte);
    return caller.run(fmt::format(
        "SELECT (SELECT max(distance) FROM minima.slice_pairs('{0}', 263, 263)), "
        "(SELECT max(distance) FROM minima.slice_pairs('{0}', 1001, 3)), "
        "(SELECT max(distance) FROM minima.slice_pairs('{0}', 1203, 7, metric => 'hamming')), "
        "(SELECT min(distance) FROM minima.vector_neighbors('SELECT i, decode(repeat(''{1}'', 4 * 37), ''hex'') "
        "FROM generate_series(1, 999) AS i', metric => 'inner_product')) = 0, "
        "length(btrim(minima.broadcast_min(decode(repeat('{1}', 100003), 'hex'), 77, 'uint8'), '\\x00'))",
        rows, byte));
  };
  const auto other = connect();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(results_for(*other, "7f"), (Rows{{"0", "0", "0", "f", "100003"}}));
    EXPECT_EQ(results_for(session(), "00"), (Rows{{"0", "0", "0", "t", "0"}}));
  }
}

INSTANTIATE_ON_BOTH_DEVICES(Privacy);

}  // namespace
}  // namespace minima::testing
