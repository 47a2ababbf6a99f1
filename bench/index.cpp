// Lookups through an index, as prepared statements at the client; and what the index costs a restart and an insert.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <string>
#include <thread>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "slices/libraries.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using testing::Session;
using testing::Vectors;

struct IndexedTable {
  std::string name;
  std::function<Vectors()> make;
  const char* operator_class;
};

// {0} stands for the value. The two queries give the same ids.
struct IndexQuery {
  std::string name;
  std::string lookup;
  std::string call;  // that reads the table
  int count = 300;
  bool beside_inserts = false;
};

std::string literal_of(Bytes value) { return fmt::format("'\\x{:02x}'", fmt::join(value, "")); }

double time_ms(const std::function<void()>& run) {
  const Stopwatch watch;
  run();
  return watch.elapsed_ms();
}

// Each table is made once, for all its cases.
class IndexBench {
 public:
  explicit IndexBench(IndexedTable table) : table_(std::move(table)) {}

  Sample look_up(const IndexQuery& query, const std::string& device) {
    load();
    session_.run(fmt::format("SET minima.device = {}; DEALLOCATE ALL; PREPARE lookup AS {}", device,
                             fmt::format(fmt::runtime(query.lookup), "$1")));
    const auto execute = [&](std::size_t i) {
      return session_.run(fmt::format("EXECUTE lookup({})", values_[i % values_.size()]));
    };
    Sample sample;
    testing::Rows expected;
    restart_engine(session_);
    sample.counters["call_ms"] =
        time_ms([&] { expected = session_.run(fmt::format(fmt::runtime(query.call), values_[0])); });
    restart_engine(session_);
    sample.counters["first_ms"] =
        time_ms([&] { require(execute(0) == expected && !expected.empty(), "the rows of a lookup"); });

    std::atomic<bool> stopped = !query.beside_inserts;
    auto inserts = std::async(std::launch::async, [&] {
      Session other;
      for (auto next = std::chrono::steady_clock::now(); !stopped;
           std::this_thread::sleep_until(next += std::chrono::milliseconds(10))) {
        other.run(
            fmt::format("INSERT INTO {0} SELECT (SELECT max(id) + 1 FROM {0}), data FROM {0} WHERE id = (SELECT "
                        "max(id) - 50000 FROM {0})",
                        table_.name));
      }
    });
    std::vector<double> times;
    times.reserve(static_cast<std::size_t>(query.count));
    while (std::ssize(times) < query.count) times.push_back(time_ms([&] { execute(times.size()); }));
    stopped = true;
    inserts.get();
    std::ranges::sort(times);
    sample.ms = times[times.size() / 2];
    sample.counters["p99_ms"] = times[times.size() * 99 / 100];
    const auto row =
        session_.run("SELECT sum(host_bytes), sum(gpu_bytes), max(compute_ms) FROM minima.indexes, minima.last_run()")
            .at(0);
    sample.counters.insert(
        {{"host_bytes", std::stod(row[0])}, {"gpu_bytes", std::stod(row[1])}, {"engine_ms", std::stod(row[2])}});
    return sample;
  }

  // Into an empty table with a primary key.
  Sample insert(bool one_by_one) {
    load();
    const auto run = [&](bool indexed) {
      session_.run(
          "DROP TABLE IF EXISTS filled; CREATE TABLE filled (id int PRIMARY KEY, data bytea); DEALLOCATE ALL; "
          "PREPARE put AS INSERT INTO filled VALUES ($1, $2)");
      if (indexed) session_.run(fmt::format("CREATE INDEX ON filled USING minima (data {})", table_.operator_class));
      session_.run("CHECKPOINT");
      return time_ms([&] {
        if (!one_by_one) session_.run(fmt::format("INSERT INTO filled SELECT * FROM {} LIMIT 20000", table_.name));
        for (std::size_t i = 0; one_by_one && i < 3000; ++i)
          session_.run(fmt::format("EXECUTE put({}, {})", i, values_[i % values_.size()]));
      });
    };
    const double plain_ms = run(false);
    return {.ms = run(true), .counters = {{"plain_ms", plain_ms}}};
  }

 private:
  void load() {
    if (!values_.empty()) return;
    const Vectors vectors = table_.make();
    for (std::uint32_t i = 0; i < 300; ++i) values_.push_back(literal_of(vectors[(99 + (i * 97)) % vectors.size()]));
    session_.create_table(table_.name, vectors);
    session_.run(fmt::format("CREATE INDEX ON {} USING minima (data {})", table_.name, table_.operator_class));
    session_.run("VACUUM ANALYZE " + table_.name);
    session_.run("CHECKPOINT");
  }

  IndexedTable table_;
  Session session_;
  std::vector<std::string> values_;
};

void add_table_cases(const IndexedTable& table, const std::vector<std::pair<std::string, IndexQuery>>& queries) {
  const auto bench = std::make_shared<IndexBench>(table);
  for (const auto& own : queries) {
    if (own.first == "gpu" && !testing::has_gpu()) continue;
    add_measured_once(fmt::format("index/{}/{}/{}", table.name, own.first, own.second.name),
                      [=] { return bench->look_up(own.second, own.first); });
  }
  if (table.name.starts_with("real")) return;
  for (const bool one_by_one : {true, false}) {
    add_case({.name = fmt::format("index/{}/insert/{}", table.name, one_by_one ? "one_by_one" : "at_once"),
              .repetitions = 3,
              .check = [] {},
              .measure = [=] { return bench->insert(one_by_one); }});
  }
}

IndexQuery by_slices(const char* table, bool seeded) {
  const std::string options = fmt::format("264, 4, 1, metric => 'hamming', seeded => {}", seeded);
  return {.name = seeded ? "seeded" : "full",
          .lookup =
              fmt::format("SELECT id FROM {} WHERE minima.slices_within({{0}}, data, {}) ORDER BY id", table, options),
          .call = fmt::format(
              "SELECT id_b FROM minima.slice_pairs($$SELECT 0, bytea {{0}}$$, {}, against => 'TABLE {}') ORDER BY 1",
              options, table)};
}

IndexQuery by_cosine(const char* table, bool filtered) {
  const char* const filter = filtered ? "WHERE id % 100 = 99" : "";
  return {
      .name = filtered ? "filtered" : "nearest",
      .lookup =
          fmt::format("SELECT id FROM {} {} ORDER BY minima.cosine_distance(data, {{0}}) LIMIT 10", table, filter),
      .call = fmt::format(
          "SELECT id_b FROM minima.vector_neighbors($$SELECT 0, bytea {{0}}$$, 10, against => 'SELECT * FROM {} {}')",
          table, filter)};
}

}  // namespace

void add_index_cases() {
  add_table_cases({"embeddings", [] { return testing::Random(1).float_vectors(1'000'000, 256); }, "minima.float_ops"},
                  {{"cpu", by_cosine("embeddings", false)},
                   {"cpu", by_cosine("embeddings", true)},
                   {"gpu", by_cosine("embeddings", false)},
                   {"gpu", by_cosine("embeddings", true)}});
  add_peer_script("index/embeddings/faiss", "faiss", [] { return "index_faiss.py 256"; });
  if (!testing::has_data_sets()) return;
  IndexQuery busy = by_slices("tracks", true);
  busy.name = "beside_inserts";
  busy.count = 3000;
  busy.beside_inserts = true;
  add_table_cases({"tracks", [] { return synthetic_music(100'000).vectors; }, "minima.byte_ops"},
                  {{"cpu", by_slices("tracks", true)}, {"gpu", by_slices("tracks", false)}, {"cpu", busy}});
  add_table_cases({"real_music", [] { return real_music().vectors; }, "minima.byte_ops"},
                  {{"cpu", by_slices("real_music", true)}, {"gpu", by_slices("real_music", false)}});
  add_table_cases({"real_sift", [] { return testing::read_vectors("../vectors/siftsmall_base"); }, "minima.float_ops"},
                  {{"cpu", by_cosine("real_sift", false)}});
}

}  // namespace minima::bench
