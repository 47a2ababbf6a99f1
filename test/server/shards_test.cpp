// Lookups in a table whose partitions are on other servers, set up as the manual says.
#include <fmt/core.h>

#include "server/examples.hpp"
#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

constexpr const char* kOtherColumns =
    "ALTER TABLE items ADD hash bigint, ADD print bytea; CREATE INDEX ON items USING minima (hash); "
    "CREATE INDEX ON items USING minima (print)";

// Each is served by the index of that column.
constexpr std::array kShardLookups{
    std::pair("embedding", "ORDER BY minima.l2_distance(embedding, '{1, 0, 0.071}') LIMIT 10"),
    std::pair("embedding",
              "ORDER BY minima.cosine_distance(embedding, (SELECT embedding FROM whole WHERE id = 9)), id LIMIT 3"),
    std::pair("embedding", "WHERE id % 3 <> 0 ORDER BY minima.inner_product(embedding, '{1, 2, 3}') DESC LIMIT 3"),
    std::pair("embedding", "WHERE minima.l1_distance(embedding, '{1, 0, 0.071}') < 0.02 ORDER BY id"),
    std::pair("hash", "WHERE minima.hamming_distance(hash, hashint8extended(7, 0) # 5) <= 6"),
    std::pair("print", "WHERE minima.slices_within(print, sha256(int4send(7)), 16, 4, 1, metric => 'hamming')"),
    std::pair("print", "ORDER BY minima.slice_distance(print, sha256(int4send(7)), 16, 4), id LIMIT 1")};

class Shards : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    // With so little cache PostgreSQL would rather sort, as it would a table far larger than its memory.
    for (auto& node : nodes_)
      node = std::make_unique<Cluster>("effective_cache_size = 1MB\nminima.device = " + GetParam());
    const std::string page = output_of(fmt::format(
        R"(sed -n "/^## Shards/,\$ {{ s|host 'shard1', dbname 'shop'|host '{}', port '5432', dbname 'postgres'|; )"
        R"(s|host 'shard2', dbname 'shop'|host '{}', port '5432', dbname 'postgres'|; s|user 'shop'|user 'postgres'|; p }}" docs/machines.md)",
        nodes_[0]->folder(), nodes_[1]->folder()));
    const std::size_t of_caller = page.find("```sql", page.find("```sql") + 1);
    for (const auto& node : nodes_) ASSERT_EQ(run_examples(*node->connect("cpu"), page.substr(0, of_caller)), 1);
    own_ = std::make_unique<Cluster>();
    caller_ = own_->connect("cpu");
    ASSERT_EQ(run_examples(*caller_, page.substr(of_caller)), 1);
  }

  void on_nodes(const std::string& sql) {
    for (const auto& node : nodes_) node->connect("cpu")->run(sql);
  }

  // For each node, the scans of that column's index and the rows read from the table. Its statistics are complete once
  // the caller's connection to it has ended.
  std::vector<int> scans_and_rows(const char* column) {
    caller_->run("SELECT postgres_fdw_disconnect_all()");
    std::vector<int> rows;
    for (const auto& node : nodes_) {
      const auto watcher = node->connect("cpu");
      EXPECT_TRUE(eventually([&] { return has_no_callers(*watcher); }));
      rows.push_back(std::stoi(watcher->value(fmt::format(
          "SELECT own.idx_scan FROM pg_stat_user_indexes AS own WHERE indexrelname = 'items_{}_idx'", column))));
      rows.push_back(std::stoi(watcher->value("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables")));
    }
    return rows;
  }

  void expect_the_indexes_to_serve(const char* column, const std::string& lookup) {
    SCOPED_TRACE(lookup);
    const Rows expected = caller_->run("SELECT id FROM whole " + lookup);
    EXPECT_FALSE(expected.empty());
    const std::vector<int> before = scans_and_rows(column);
    EXPECT_EQ(caller_->run("SELECT id FROM items " + lookup), expected);
    const std::vector<int> after = scans_and_rows(column);
    for (std::size_t i = 0; i < after.size(); i += 2) {
      EXPECT_EQ(after[i], before[i] + 1);
      EXPECT_LT(after[i + 1], before[i + 1] + 100);
    }
  }

  Session& caller() { return *caller_; }

 private:
  std::array<std::unique_ptr<Cluster>, 2> nodes_;
  std::unique_ptr<Cluster> own_;
  std::unique_ptr<Session> caller_;
};

TEST_P(Shards, EachNodeReadsAFewRowsThroughItsIndex) {
  on_nodes(kOtherColumns);
  on_nodes("UPDATE items SET hash = hashint8extended(id, 0), print = sha256(int4send(id::int))");
  on_nodes("VACUUM ANALYZE items");
  caller().run("ALTER TABLE items ADD hash bigint, ADD print bytea; CREATE TABLE whole AS TABLE items");
  for (const auto& [column, lookup] : kShardLookups) expect_the_indexes_to_serve(column, lookup);
}

TEST_P(Shards, ServePgvectorsOperators) {
  if (caller().run("SELECT FROM pg_available_extensions WHERE name = 'vector'").empty())
    GTEST_SKIP() << "pgvector is not installed";
  const std::string add_column = "CREATE EXTENSION pg_minima_vector CASCADE; ALTER TABLE items ADD v vector(3);";
  on_nodes(add_column + "UPDATE items SET v = embedding; CREATE INDEX ON items USING minima (v vector_l2_ops)");
  on_nodes("VACUUM ANALYZE items");
  caller().run(add_column + R"(CREATE TABLE whole AS TABLE items;
      ALTER SERVER shard1 OPTIONS (SET extensions 'pg_minima, vector'); ALTER SERVER shard2 OPTIONS (SET extensions 'pg_minima, vector'))");
  expect_the_indexes_to_serve("v", "ORDER BY v <-> '[1, 0, 0.071]' LIMIT 10");
  expect_the_indexes_to_serve("v", "WHERE v <-> '[1, 0, 0.071]' < 0.02 ORDER BY id");
}

INSTANTIATE_ON_BOTH_DEVICES(Shards);

}  // namespace
}  // namespace minima::testing
