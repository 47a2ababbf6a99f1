// One hash within a radius, from a client of pgbench. The hashes are random, and each value is a row's with a bit
// changed.
#include <fmt/format.h>

#include <string>

#include "core/stopwatch.hpp"
#include "harness.hpp"

namespace minima::bench {
namespace {

struct HashTable {
  const char* name;
  int rows;
  const char* hash;  // of the row i
  const char* one_bit;
  int radius;
};

Sample look_hashes_up(const HashTable& table) {
  testing::Session session;
  session.run(fmt::format(
      "CREATE TABLE hashes AS SELECT i AS id, {} AS hash FROM generate_series(1, {}) AS i;"
      "CREATE TABLE near_hashes AS SELECT id / 997 - 1 AS id, hash # {} AS hash FROM hashes WHERE id % 997 = 0;"
      "CREATE INDEX ON hashes USING minima (hash); CREATE INDEX ON near_hashes (id)",
      table.hash, table.rows, table.one_bit));
  session.run("VACUUM ANALYZE hashes, near_hashes");
  const auto lookup = [&](const char* query, const char* more) {
    return fmt::format(
        "SELECT id FROM hashes WHERE minima.hamming_distance(hash, (SELECT hash FROM near_hashes WHERE id = {})){} <= "
        "{} ORDER BY id",
        query, more, table.radius);
  };
  const Stopwatch first;
  const testing::Rows rows = session.run(lookup("0", ""));
  Sample sample{.counters = {{"first_ms", first.elapsed_ms()}}};
  require(!rows.empty() && rows == session.run(lookup("0", " + 0")), "the hashes within a radius");
  sample.ms = 1000 / transactions_a_second(lookup(":q", ""), "");
  sample.counters["host_bytes"] =
      std::stod(session.value("SELECT host_bytes FROM minima.indexes WHERE index = 'hashes_hash_idx'::regclass"));
  session.run("DROP TABLE hashes, near_hashes");
  return sample;
}

}  // namespace

void add_hash_cases() {
  for (const HashTable& table :
       {HashTable{"64_bits", 10'000'000, "hashint8extended(i, 0)", "1::bigint", 6},
        HashTable{"256_bits", 1'000'000, "('x' || encode(sha256(int4send(i)), 'hex'))::bit(256)", "1::bit(256)", 31}}) {
    add_measured_once(std::string("hashes/") + table.name, [table] { return look_hashes_up(table); });
  }
}

}  // namespace minima::bench
