#include "lookup_tables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "harness.hpp"
#include "slices/libraries.hpp"
#include "support/data_sets.hpp"

namespace minima::bench {
namespace {

constexpr std::uint32_t kEmbeddingDimensions = 384;
constexpr std::uint32_t kMillion = 1'000'000;

// The first embeddings of the data set are the queries. A row is one of the others, plus half of a second and a quarter
// of a third, scaled to length 1.
void fill_mixed(testing::Session& session, const std::string& table, std::uint32_t millions) {
  constexpr std::size_t kHeaderBytes = 128;
  const std::string file = testing::read_data_set("vectors/packages.npy");
  std::vector<_Float16> halves((file.size() - kHeaderBytes) / sizeof(_Float16));
  std::memcpy(halves.data(), &file[kHeaderBytes], halves.size() * sizeof(_Float16));
  const std::vector<float> all(halves.begin(), halves.end());
  const auto embedding = [&](std::size_t i) {
    return std::span(all).subspan(i * kEmbeddingDimensions, kEmbeddingDimensions);
  };
  testing::Vectors queries;
  while (queries.size() < kQueries) queries.add(bytes_of(embedding(queries.size())));
  session.create_table("queries", queries);
  testing::Random random(1);
  for (std::uint32_t million = 0; million < millions; ++million) {
    testing::Vectors rows;
    while (rows.size() < kMillion) {
      std::vector<float> row(kEmbeddingDimensions);
      for (const float weight : {1.0F, 0.5F, 0.25F}) {
        const auto one = embedding(random.between(kQueries, static_cast<std::uint32_t>(all.size() / row.size()) - 1));
        for (std::size_t i = 0; i < row.size(); ++i) row[i] += weight * one[i];
      }
      const float length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F));
      for (float& component : row) component /= length;
      rows.add(bytes_of<float>(row));
    }
    session.add_rows(table, rows, million * kMillion);
  }
}

}  // namespace

// `large` is unlogged, only to be made sooner.
// NOLINTNEXTLINE(misc-no-recursion): others copy `mixed`
void make_lookup_table(testing::Session& session, const std::string& table) {
  static std::set<std::string> made;
  if (!made.insert(table).second) return;
  if (table == "prints") {
    session.create_table(table, synthetic_music(100'000).vectors);
    session.run("CREATE INDEX ON prints USING minima (data)");
  } else if (table == "mixed" || table == "large") {
    session.run(
        fmt::format("CREATE {} TABLE {} (id int, tenant int GENERATED ALWAYS AS (id % 10000) STORED, data bytea)",
                    table == "large" ? "UNLOGGED" : "", table));
    fill_mixed(session, table, table == "large" ? 10 : 1);
    session.run(
        fmt::format("CREATE INDEX ON {0} (tenant); CREATE INDEX ON {0} USING minima (data minima.float_ops)", table));
  } else if (make_lookup_table(session, "mixed"); table == "parted") {
    session.run("CREATE TABLE parted (LIKE mixed) PARTITION BY HASH (id)");
    for (int i = 0; i < 8; ++i)
      session.run(
          fmt::format("CREATE TABLE parted_{0} PARTITION OF parted FOR VALUES WITH (MODULUS 8, REMAINDER {0})", i));
    session.run("INSERT INTO parted TABLE mixed; CREATE INDEX ON parted USING minima (data minima.float_ops)");
  } else {
    session.run(fmt::format(
        "CREATE EXTENSION IF NOT EXISTS pg_minima_vector CASCADE;"
        "CREATE TABLE {0}_queries AS SELECT id, minima.unpack(data)::vector AS data FROM queries;"
        "CREATE INDEX ON {0}_queries (id); ANALYZE {0}_queries;"
        "CREATE TABLE {0} WITH (parallel_workers = 15) AS "
        "SELECT id, minima.unpack(data)::vector(384) AS data FROM mixed WHERE id < 1000000;"
        "SET maintenance_work_mem = '4GB'; SET max_parallel_workers = 16; SET max_parallel_maintenance_workers = 15;"
        "CREATE INDEX ON {0} USING {1} (data vector_cosine_ops)",
        table, table == "peer" ? "hnsw" : "minima"));
  }
  session.run("VACUUM ANALYZE " + table);
  session.run("CHECKPOINT");
}

}  // namespace minima::bench
