// Lookups a second, from pgbench's clients with prepared statements, in a table that stands in for real embeddings.
#include <fmt/format.h>

#include <future>
#include <string>

#include "harness.hpp"
#include "lookup_tables.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using testing::Session;

enum class Beside : std::uint8_t { nothing, inserts, search };

struct Load {
  std::string name;
  int clients;
  std::string table = "mixed";
  int tenants = 0;  // of 10,000 that pass the filter; 0 is no filter
  bool by_policy = false;
  Beside beside = Beside::nothing;
  bool is_empty_radius = false;  // each query's is the distance of its nearest row
  bool is_past_limit = false;    // the table is four times minima.memory_limit
};

// No index serves a column with `more` appended.
std::string lookup_of(const Load& load, const std::string& query, const char* more = "") {
  if (load.table == "prints") {
    return fmt::format(
        "SELECT id FROM prints WHERE minima.slices_within(data{}, (SELECT data FROM prints WHERE id = 99 + 97 * {}), "
        "264, 4, 1, metric => 'hamming') {} ORDER BY id",
        more, query, *more != 0 ? "AND id < 100" : "");
  }
  if (load.table == "peer" || load.table == "vectors") {
    return fmt::format(
        "SELECT id FROM {0} ORDER BY (data <=> (SELECT data FROM {0}_queries WHERE id = {1})){2} LIMIT 10", load.table,
        query, *more != 0 && load.table == "vectors" ? " + 0" : "");
  }
  if (load.is_empty_radius) {
    return fmt::format(
        "SELECT id FROM mixed WHERE minima.cosine_distance(data{0}, (SELECT data FROM queries WHERE id = {1})) < "
        "(SELECT radius FROM radii WHERE id = {1})",
        more, query);
  }
  return fmt::format(
      "SELECT id FROM {} {} ORDER BY minima.cosine_distance(data{}, (SELECT data FROM queries WHERE id = {})) LIMIT 10",
      load.table, load.tenants > 0 && !load.by_policy ? fmt::format("WHERE tenant < {}", load.tenants) : "", more,
      query);
}

double recall_of_peer(Session& session, const Load& load) {
  constexpr int kLookups = 100;
  double found = 0;
  for (int i = 0; i < kLookups; ++i) {
    const std::string query = std::to_string(i);
    found += std::stod(session.value(fmt::format("SELECT count(*) FROM (({}) INTERSECT ({})) AS own",
                                                 lookup_of(load, query), lookup_of({"", 1}, query))));
  }
  return found / 10 / kLookups;
}

void set_memory_limit(Session& session, const std::string& limit) {
  session.run("SELECT minima.engine()");  // loads the module, which has the setting
  session.run("ALTER SYSTEM SET minima.memory_limit = " + limit);
  session.run("SELECT pg_reload_conf(), pg_sleep(0.2)");
  restart_engine(session);
}

// A search of about five seconds, and so as long as the lookups beside it last.
double seconds_of_search(Session& session) {
  const Stopwatch watch;
  session.run(fmt::format(
      "SELECT * FROM minima.slice_pairs('SELECT i, repeat(''xxxxxxxxxx'', {})::bytea FROM generate_series(1, 2) AS i', "
      "264, 1)",
      testing::has_gpu() ? 420'000 : 18'000));
  return watch.elapsed_ms() / 1000;
}

Sample look_up_under(const Load& load) {
  Session session;
  make_lookup_table(session, load.table);
  Sample sample;
  if (load.is_past_limit)
    set_memory_limit(session, session.value("SELECT format('%L', pg_relation_size('mixed') / 4096 || 'kB')"));
  if (load.by_policy) {
    session.run(fmt::format(
        "CREATE ROLE tenant LOGIN; GRANT SELECT ON mixed, queries TO tenant; ALTER TABLE mixed ENABLE ROW LEVEL "
        "SECURITY; CREATE POLICY own ON mixed TO tenant USING (tenant < {}); SET ROLE tenant",
        load.tenants));
  }
  if (load.is_empty_radius) {
    session.run(
        "CREATE TABLE radii AS SELECT id, (SELECT minima.cosine_distance(mixed.data, queries.data) FROM mixed ORDER BY "
        "1 "
        "LIMIT 1) AS radius FROM queries; CREATE INDEX ON radii (id); ANALYZE radii");
  }
  const Stopwatch first;
  testing::Rows rows = session.run(lookup_of(load, "0"));
  sample.counters["first_ms"] = first.elapsed_ms();
  if (load.table == "prints") std::erase_if(rows, [](const auto& row) { return std::stoi(row[0]) >= 100; });
  if (load.table == "peer") sample.counters["recall"] = recall_of_peer(session, load);
  require(rows.empty() == load.is_empty_radius && rows == session.run(lookup_of(load, "0", " || ''")),
          "a lookup's rows");
  session.run(lookup_of(load, "1"));

  std::future<double> beside;
  if (load.beside == Beside::inserts) {
    session.run("CREATE SEQUENCE IF NOT EXISTS new_ids START 1000000; CREATE INDEX IF NOT EXISTS ids ON mixed (id)");
    beside = std::async(std::launch::async, transactions_a_second,
                        "INSERT INTO mixed (id, data) SELECT nextval('new_ids'), data FROM mixed WHERE id = 1000 * :q",
                        "-c 2 -R 1000", "postgres");
  } else if (load.beside == Beside::search) {
    sample.counters["search_alone_s"] = seconds_of_search(session);
    beside = std::async(std::launch::async, seconds_of_search, std::ref(session));
  }
  const double rate =
      transactions_a_second(lookup_of(load, ":q"), fmt::format("-c {} -j {}", load.clients, std::min(load.clients, 8)),
                            load.by_policy ? "tenant" : "postgres");
  if (beside.valid()) sample.counters[load.beside == Beside::search ? "search_s" : "inserts_a_second"] = beside.get();
  session.run("RESET ROLE");
  const auto memory =
      session.run("SELECT coalesce(sum(host_bytes), 0), coalesce(sum(gpu_bytes), 0) FROM minima.indexes").at(0);
  sample.counters.insert(
      {{"lookups_a_second", rate}, {"host_bytes", std::stod(memory[0])}, {"gpu_bytes", std::stod(memory[1])}});
  sample.ms = 1000 * load.clients / rate;
  if (load.by_policy)
    session.run("DROP OWNED BY tenant; DROP ROLE tenant; ALTER TABLE mixed DISABLE ROW LEVEL SECURITY");
  if (load.is_past_limit) set_memory_limit(session, "DEFAULT");
  return sample;
}

}  // namespace

// HNSW takes long to build on a few cores, and ten million rows need 16 GB of memory, so both are for a GPU's host.
void add_lookup_cases() {
  if (!testing::has_data_sets()) return;
  const auto add = [](const Load& load) {
    add_measured_once("lookups/" + load.name, [load] { return look_up_under(load); });
  };
  for (const int clients : {1, 8, 16, 64}) add({fmt::format("clients:{}", clients), clients});
  add_peer_script("lookups/faiss", "faiss", [] { return "index_faiss.py 384"; });
  const bool has_pgvector = !Session().run("SELECT FROM pg_available_extensions WHERE name = 'vector'").empty();
  add({.name = "empty_radius", .clients = 1, .is_empty_radius = true});
  if (has_pgvector) add({"vector_column", 1, "vectors"});
  for (const int clients : {1, 16, 64}) {
    if (testing::has_gpu() && has_pgvector) add({fmt::format("hnsw:{}", clients), clients, "peer"});
  }
  for (const int percent : {10, 1}) {
    add({fmt::format("filter:{}", percent), 16, "mixed", 100 * percent});
    add({fmt::format("policy:{}", percent), 16, "mixed", 100 * percent, true});
  }
  add({.name = "beside_search", .clients = 1, .beside = Beside::search});
  add({.name = "past_limit", .clients = 1, .is_past_limit = true});
  add({"partitions", 1, "parted"});
  add({.name = "partitions_past_limit", .clients = 1, .table = "parted", .is_past_limit = true});
  add({.name = "beside_inserts", .clients = 16, .beside = Beside::inserts});
  if (!testing::has_gpu()) return;
  for (const int clients : {1, 16}) add({fmt::format("slices:{}", clients), clients, "prints"});
  add({.name = "slices_beside_search", .clients = 1, .table = "prints", .beside = Beside::search});
  add({"ten_million", 64, "large"});
}

}  // namespace minima::bench
