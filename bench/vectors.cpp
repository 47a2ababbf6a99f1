// Exact neighbours of float vectors, beside PyTorch on the GPU and pgvector through SQL.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/stopwatch.hpp"
#include "core/vectors/cpu_scanner.hpp"
#include "core/vectors/reference.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "kernels/vectors/operation.hpp"
#include "suite.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using testing::Session;
using testing::Vectors;
using vectors::Match;
using vectors::Metric;

constexpr std::uint32_t kDimensions = 256;
constexpr std::uint32_t kNearest = 10;

struct Sides {
  Vectors queries;
  Vectors corpus;
};

Sides random_sides(std::uint32_t queries, std::uint32_t rows) {
  testing::Random random(1);
  return {.queries = random.float_vectors(queries, kDimensions), .corpus = random.float_vectors(rows, kDimensions)};
}

const Sides& small() {
  static const Sides sides = random_sides(100, 100'000);
  return sides;
}

const Sides& large() {
  static const Sides sides = random_sides(10'000, 1'000'000);
  return sides;
}

vectors::Options options_for(Metric metric) {
  return {.goal = vectors::Goal::neighbors, .metric = metric, .k = kNearest};
}

// Holds 16 queries, evenly spaced, to the reference.
void check_sample(const Sides& sides, Metric metric, const std::vector<Match>& found) {
  constexpr std::size_t kSamples = 16;
  require(found.size() == std::size_t{sides.queries.size()} * kNearest, "the number of neighbors");
  const Corpus corpus = sides.corpus.corpus();
  engine::PooledWorkers(0).run(kSamples, [&](std::size_t sample) {
    const auto a = static_cast<std::uint32_t>(sample * (sides.queries.size() - 1) / (kSamples - 1));
    Vectors one(Element::float32);
    one.add(sides.queries[a]);
    std::vector<Match> expected = vectors::reference::search(options_for(metric), one.corpus(), &corpus);
    for (Match& match : expected) match.a = a;
    require(std::ranges::equal(std::span(found).subspan(std::size_t{a} * kNearest, kNearest), expected), "neighbors");
  });
}

// Times the loading apart. Preparing the vectors is part of the first scan.
class TimedScanner final : public vectors::Scanner {
 public:
  TimedScanner(std::unique_ptr<Scanner> scanner, double& upload_ms)
      : scanner_(std::move(scanner)), upload_ms_(&upload_ms) {}

  Steps load_strip(Range rows) override { return timed(scanner_->load_strip(rows)); }
  Steps load_slab(Range columns) override { return timed(scanner_->load_slab(columns)); }
  std::size_t scan(Range rows, Range columns) override { return scanner_->scan(rows, columns); }
  void read(std::size_t first, std::span<Match> out) override { scanner_->read(first, out); }

 private:
  Steps timed(Steps steps) {
    const Stopwatch watch;
    steps.finish();
    *upload_ms_ += watch.elapsed_ms();
    return {};
  }

  std::unique_ptr<Scanner> scanner_;
  double* upload_ms_;
};

struct Timed {
  Sample sample;
  std::vector<Match> found;
};

Timed search_on_gpu(const Sides& sides, Metric metric, vectors::Products products) {
  Timed timed;
  if constexpr (gpu::kBuiltWithCuda) {
    double upload_ms = 0;
    const Stopwatch watch;
    const auto search = vectors::Search::between(options_for(metric), sides.queries.corpus(), sides.corpus.corpus());
    const vectors::Cuts cuts = gpu_cuts(search, std::uint64_t{4} << 30);
    engine::PooledWorkers workers(0);
    auto scanner = std::make_unique<TimedScanner>(make_gpu_scanner(search, cuts, products, workers), upload_ms);
    timed.found = testing::drain<Match>(*start_job(search, cuts, std::move(scanner)));
    timed.sample = {.ms = watch.elapsed_ms() - upload_ms, .counters = {{"upload_ms", upload_ms}}};
  }
  return timed;
}

Timed search_on_one_thread(const Sides& sides, Metric metric) {
  Workers this_thread;
  Timed timed;
  timed.sample = time_of([&] {
    const auto search = vectors::Search::between(options_for(metric), sides.queries.corpus(), sides.corpus.corpus());
    const vectors::Cuts cuts = cpu_cuts(search, 1);
    timed.found = testing::drain<Match>(*start_job(search, cuts, make_cpu_scanner(search, cuts, this_thread)));
  });
  return timed;
}

void add_gpu_case(const std::string& name, Metric metric, vectors::Products products) {
  add_case({.name = "vectors/gpu/" + name,
            .repetitions = 7,
            .check = [=] { check_sample(large(), metric, search_on_gpu(large(), metric, products).found); },
            .measure = [=] { return search_on_gpu(large(), metric, products).sample; }});
}

void load_tables(Session& session) {
  static bool loaded = false;
  if (std::exchange(loaded, true)) return;
  session.create_table("queries", small().queries);
  session.create_table("embeddings", small().corpus);
}

void load_pgvector_tables(Session& session) {
  load_tables(session);
  session.run("CREATE EXTENSION IF NOT EXISTS vector");
  for (const char* const table : {"queries", "embeddings"}) {
    session.run(fmt::format(
        "CREATE TABLE IF NOT EXISTS peer_{0} AS SELECT id, minima.unpack(data)::vector AS data FROM {0}", table));
    session.run(fmt::format("VACUUM ANALYZE peer_{}", table));
  }
}

// The query's rows are the neighbours, by id_a and then nearest first. pgvector's distances are float32 sums, so its
// ids alone are checked.
void add_sql_case(const std::string& name, int repetitions, bool peer, const std::string& rows) {
  const auto session = std::make_shared<Session>();
  add_case({.name = "vectors/sql/" + name,
            .repetitions = repetitions,
            .check =
                [=] {
                  (peer ? load_pgvector_tables : load_tables)(*session);
                  std::vector<Match> found = session->float_matches(rows + " ORDER BY id_a, distance, id_b");
                  for (Match& match : found) {
                    if (!peer) break;
                    match.distance = vectors::reference::distance(Metric::cosine, {small().queries[match.a]},
                                                                  {small().corpus[match.b]});
                  }
                  check_sample(small(), Metric::cosine, found);
                },
            .measure =
                [=] {
                  const Stopwatch watch;
                  session->run("SELECT count(*), sum(distance) FROM " + rows);
                  Sample sample{.ms = watch.elapsed_ms()};
                  const auto run = session->run("SELECT read_ms, compute_ms FROM minima.last_run()").at(0);
                  if (!run[0].empty())
                    sample.counters = {{"read_ms", std::stod(run[0])}, {"compute_ms", std::stod(run[1])}};
                  return sample;
                }});
}

void add_large_sql_case() {
  const auto session = std::make_shared<Session>();
  const std::string call =
      fmt::format("minima.vector_neighbors('TABLE large_queries', {}, against => 'TABLE large_embeddings')", kNearest);
  add_case(
      {.name = "vectors/sql/large_neighbors",
       .repetitions = 7,
       .check =
           [=] {
             session->create_table("large_queries", large().queries);
             session->create_table("large_embeddings", large().corpus);
             check_sample(large(), Metric::cosine, session->float_matches(call));
           },
       .measure =
           [=] { return time_call(*session, [&] { session->run("SELECT count(*), sum(distance) FROM " + call); }); }});
}

std::string lateral_scan(const char* prefix, const char* distance) {
  return fmt::format(
      "(SELECT q.id AS id_a, near.* FROM {0}queries AS q, LATERAL (SELECT e.id AS id_b, {1} AS distance "
      "FROM {0}embeddings AS e ORDER BY 2 LIMIT {2}) AS near) AS found",
      prefix, distance, kNearest);
}

}  // namespace

// Without cuBLAS, which the toolkit's compiler has no part in.
void add_vector_suite(Device device) {
  const auto sides = std::make_shared<Sides>();
  const auto search = [=] {
    return device == Device::gpu ? search_on_gpu(*sides, Metric::cosine, vectors::Products::own)
                                 : search_on_one_thread(*sides, Metric::cosine);
  };
  const auto check = [=] {
    *sides = random_sides(device == Device::gpu ? 10'000 : 200, 50'000);
    check_sample(*sides, Metric::cosine, search().found);
  };
  add_suite_case(device, "vectors", check, [=] { return search().sample; });
}

void add_vector_kernel_cases() {
  if (!testing::has_gpu()) return;
  add_gpu_case("cosine", Metric::cosine, vectors::Products::cublas);
  add_gpu_case("l2", Metric::l2, vectors::Products::cublas);
  add_gpu_case("cosine_without_cublas", Metric::cosine, vectors::Products::own);
  add_gpu_case("l1", Metric::l1, vectors::Products::own);
  for (const std::string type : {"float32", "float16"})
    add_peer_script("vectors/gpu/pytorch_" + type, "torch", [type] { return "vectors_pytorch.py " + type; });
}

void add_vector_sql_cases() {
  add_sql_case("neighbors", 15, false,
               fmt::format("minima.vector_neighbors('TABLE queries', {}, against => 'TABLE embeddings')", kNearest));
  if (testing::has_gpu()) add_large_sql_case();
  add_sql_case("scalar", 5, false, lateral_scan("", "minima.cosine_distance(e.data, q.data)"));
  if (Session().value("SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'") == "0") return;
  add_sql_case("pgvector", 5, true, lateral_scan("peer_", "e.data <=> q.data"));
  add_sql_case(
      "neighbors_of_pgvector_columns", 15, true,
      fmt::format("minima.vector_neighbors('TABLE peer_queries', {}, against => 'TABLE peer_embeddings')", kNearest));
}

}  // namespace minima::bench
