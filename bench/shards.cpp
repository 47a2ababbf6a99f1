// A lookup over four shards, beside the same lookup in each foreign table in turn. The shards are tables of this
// server.
#include <fmt/core.h>

#include <memory>
#include <string>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "lookup_tables.hpp"
#include "support/data_sets.hpp"

namespace minima::bench {
namespace {

constexpr int kShards = 4;

void make_shards(testing::Session& session) {
  if (session.value("SELECT to_regclass('sharded') IS NULL") != "t") return;
  make_lookup_table(session, "mixed");
  const std::string address = session.value(
      "SELECT format('host %L, port %L, dbname %L', current_setting('unix_socket_directories'), "
      "current_setting('port'), current_database())");
  session.run("CREATE EXTENSION postgres_fdw; CREATE TABLE sharded (id int, data bytea) PARTITION BY HASH (id)");
  for (int i = 0; i < kShards; ++i) {
    session.run(fmt::format(R"(
        CREATE TABLE shard_{0} AS SELECT id, data FROM mixed WHERE satisfies_hash_partition('sharded'::regclass, {1}, {0}, id);
        CREATE INDEX ON shard_{0} USING minima (data minima.float_ops); ANALYZE shard_{0};
        CREATE SERVER shard_{0} FOREIGN DATA WRAPPER postgres_fdw OPTIONS ({2}, extensions 'pg_minima', fetch_size '10');
        CREATE USER MAPPING FOR postgres SERVER shard_{0} OPTIONS (user 'postgres');
        CREATE FOREIGN TABLE sharded_{0} PARTITION OF sharded FOR VALUES WITH (MODULUS {1}, REMAINDER {0})
            SERVER shard_{0} OPTIONS (table_name 'shard_{0}'))",
                            i, kShards, address));
  }
}

std::string lookup_in(const std::string& table, int query) {
  return fmt::format(
      "SELECT id FROM {} ORDER BY minima.cosine_distance(data, (SELECT data FROM queries WHERE id = {})) LIMIT 10",
      table, query);
}

}  // namespace

void add_shard_cases() {
  if (!testing::has_data_sets()) return;
  constexpr int kLookups = 200;
  const auto session = std::make_shared<testing::Session>();
  const auto check = [=] {
    make_shards(*session);
    for (int query = 0; query < 20; ++query)
      require(session->run(lookup_in("sharded", query)) == session->run(lookup_in("mixed", query)), "the nearest");
  };
  const auto add = [&](const char* name, const std::vector<std::string>& tables) {
    add_case({.name = name, .repetitions = 5, .check = check, .measure = [=] {
                const Stopwatch watch;
                for (int query = 0; query < kLookups; ++query) {
                  for (const std::string& table : tables) session->run(lookup_in(table, query));
                }
                return Sample{.ms = watch.elapsed_ms() / kLookups};
              }});
  };
  add("shards/whole", {"sharded"});
  add("shards/one_by_one", {"sharded_0", "sharded_1", "sharded_2", "sharded_3"});
}

}  // namespace minima::bench
