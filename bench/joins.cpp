// Joins beside the same work done another way, with all rows brought to the client.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "harness.hpp"
#include "lookup_tables.hpp"
#include "slices/libraries.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

struct JoinCase {
  std::string name;
  std::function<void(testing::Session&)> make_tables;
  std::string join;
  std::string peer;  // if it is empty, the join with minima.enable_joins off
  // A query with the join's rows, if the peer has others.
  std::string reference = {};
  int runs = 5;
};

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// The two take turns, after one run each that is checked.
Sample compare_join(const JoinCase& own) {
  testing::Session session;
  own.make_tables(session);
  const auto run = [&](bool is_peer, const std::string& sql) {
    session.run(fmt::format("SET minima.enable_joins = {}", !is_peer || !own.peer.empty()));
    testing::Rows rows = session.run(sql);
    std::ranges::sort(rows);
    return rows;
  };
  const std::string& peer = own.peer.empty() ? own.join : own.peer;
  const testing::Rows rows = run(false, own.join);
  require(!rows.empty() && rows == run(true, own.reference.empty() ? peer : own.reference), "the rows of a join");
  std::array<std::vector<double>, 2> times;
  for (int i = 0; i < 2 * own.runs; ++i) {
    run(i % 2 == 0, i % 2 == 0 ? peer : own.join);
    times.at(i % 2 == 0 ? 0 : 1).push_back(session.last_ms());
  }
  const auto last = session.run("SELECT compute_ms FROM minima.last_run() WHERE compute_ms IS NOT NULL");
  return {.ms = median_of(times[1]),
          .counters = {{"peer_ms", median_of(times[0])},
                       {"compute_ms", last.empty() ? 0 : std::stod(last[0][0])},
                       {"rows", static_cast<double>(rows.size())}}};
}

template <class Make>
auto table_of(const Make& make) {
  return [make](testing::Session& session) {
    session.create_table("joined", make().vectors);
    session.run("VACUUM ANALYZE joined");
  };
}

template <class Before>
auto table_as(const std::string& query, const Before& before) {
  return [=](testing::Session& session) {
    before(session);
    session.run("CREATE TABLE next AS " + query + "; DROP TABLE IF EXISTS joined; ALTER TABLE next RENAME TO joined");
    session.run("VACUUM ANALYZE joined");
  };
}

auto table_of_hashes(std::uint32_t rows) {
  return table_as("SELECT id, ('x' || encode(data, 'hex'))::bit(64)::bigint AS data FROM joined",
                  table_of([rows] { return random_hashes(rows, 8, 8); }));
}

std::string self_join(const char* condition) {
  return fmt::format("SELECT a.id, b.id FROM joined AS a JOIN joined AS b ON a.id < b.id AND minima.{}", condition);
}

std::string pairs_of(const char* function, const char* options) {
  return fmt::format("SELECT id_a, id_b FROM minima.{}('TABLE joined', {})", function, options);
}

// Every tenth upload is a picture with some bits flipped.
JoinCase new_uploads() {
  const auto make_tables = [](testing::Session& session) {
    table_of_hashes(1'000'000)(session);
    session.run(
        "DROP TABLE IF EXISTS uploads; CREATE TABLE uploads AS SELECT id, CASE WHEN id % 1000 = 0 THEN data # 21 ELSE "
        "hashint8extended(data, 1) END AS data FROM joined WHERE id % 100 = 0; ANALYZE uploads");
  };
  const std::string near = "minima.hamming_distance(p.data, u.data) <= 6";
  return {.name = "not_exists",
          .make_tables = make_tables,
          .join = "SELECT id FROM uploads AS u WHERE NOT EXISTS (SELECT FROM joined AS p WHERE " + near + ")",
          .peer = "SELECT u.id, p.id FROM uploads AS u JOIN joined AS p ON " + near,
          .reference =
              "SELECT id FROM uploads EXCEPT SELECT id_a FROM minima.vector_pairs('TABLE uploads', 6, 'hamming', "
              "'TABLE joined')"};
}

// The questions are sums of two of the real queries.
JoinCase lateral_lookups(int count) {
  const auto make_tables = [count](testing::Session& session) {
    make_lookup_table(session, "mixed");
    session.run(fmt::format(
        "DROP TABLE IF EXISTS questions; CREATE TABLE questions AS SELECT i AS id, minima.pack(ARRAY(SELECT x + i / "
        "500 % 2 * y / 2 + i / 1000 * y / 20 FROM "
        "unnest(minima.unpack(a.data), minima.unpack(b.data)) AS c (x, y))) AS data FROM generate_series(0, {}) AS i, "
        "queries AS a, queries AS b WHERE a.id = i % 500 AND b.id = (i + i / 500) % 500; ANALYZE questions",
        count - 1));
  };
  return {.name = fmt::format("lateral:{}", count),
          .make_tables = make_tables,
          .join =
              "SELECT q.id, n.id FROM questions AS q, LATERAL (SELECT id FROM mixed ORDER BY "
              "minima.cosine_distance(data, q.data) LIMIT 10) AS n",
          .peer = {},
          .runs = 3};
}

}  // namespace

// Without a GPU the tables are smaller.
void add_join_cases() {
  const bool is_large = testing::has_gpu();
  const auto add = [](const JoinCase& own) {
    add_measured_once("joins/" + own.name, [own] { return compare_join(own); });
  };
  add({"bytes", table_of([] { return random_bytes(7000, {264, 264}); }),
       self_join("slice_distance(a.data, b.data, 264, 264) <= 10"), pairs_of("slice_pairs", "264, 264, 10")});
  add({"hashes", table_of_hashes(is_large ? 1'000'000 : 200'000), self_join("hamming_distance(a.data, b.data) <= 6"),
       pairs_of("vector_pairs", "6, 'hamming'")});
  add(new_uploads());
  add({.name = "ten_rows",
       .make_tables = table_of_hashes(10),
       .join = self_join("hamming_distance(a.data, b.data) <= 32"),
       .peer = {},
       .runs = 301});
  const std::string flood = self_join("hamming_distance(a.data, b.data) <= 32") + " LIMIT 10";
  add({"limit", table_of_hashes(1'000'000), "SET temp_file_limit = 0; SELECT count(*) FROM (" + flood + ") AS first",
       "SELECT 10"});
  if (!testing::has_data_sets()) return;
  add({"audio", table_of([is_large] { return synthetic_music(is_large ? 7000 : 400); }),
       self_join("shares_audio(a.data, b.data)"),
       pairs_of("slice_pairs", "236, 4, 1, metric => 'hamming', min_activity => 17")});
  add({"embeddings",
       table_as(fmt::format("SELECT id, data FROM mixed WHERE id < {}", is_large ? 100'000 : 20'000),
                [](testing::Session& session) { make_lookup_table(session, "mixed"); }),
       self_join("cosine_distance(a.data, b.data) <= 0.1"), pairs_of("vector_pairs", "0.1")});
  add(lateral_lookups(is_large ? 10'000 : 1000));
}

}  // namespace minima::bench
