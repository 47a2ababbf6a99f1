// Lookups a second, from pgbench's clients with prepared statements, in a table that stands in for real embeddings.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <future>
#include <numeric>
#include <string>

#include "harness.hpp"
#include "support/calls.hpp"
#include "support/commands.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using testing::Session;
using testing::Vectors;

constexpr std::uint32_t kEmbeddingDimensions = 384;
constexpr std::uint32_t kQueries = 500;

// The first embeddings of the data set are the queries. A row is one of the others, plus half of a second and a quarter
// of a third, scaled to length 1.
void make_mixed_table(Session& session) {
  constexpr std::size_t kHeaderBytes = 128;
  const std::string file = testing::read_data_set("vectors/packages.npy");
  std::vector<_Float16> halves((file.size() - kHeaderBytes) / sizeof(_Float16));
  std::memcpy(halves.data(), &file[kHeaderBytes], halves.size() * sizeof(_Float16));
  const std::vector<float> all(halves.begin(), halves.end());
  const auto embedding = [&](std::size_t i) {
    return std::span(all).subspan(i * kEmbeddingDimensions, kEmbeddingDimensions);
  };
  Vectors queries;
  while (queries.size() < kQueries) queries.add(bytes_of(embedding(queries.size())));
  Vectors rows;
  for (testing::Random random(1); rows.size() < 1'000'000;) {
    std::vector<float> row(kEmbeddingDimensions);
    for (const float weight : {1.0F, 0.5F, 0.25F}) {
      const auto one = embedding(random.between(kQueries, static_cast<std::uint32_t>(all.size() / row.size()) - 1));
      for (std::size_t i = 0; i < row.size(); ++i) row[i] += weight * one[i];
    }
    const float length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F));
    for (float& component : row) component /= length;
    rows.add(bytes_of<float>(row));
  }
  session.create_table("queries", queries);
  session.create_table("mixed", rows);
  session.run("CREATE INDEX ON mixed USING minima (data minima.float_ops)");
  session.run("CREATE INDEX ON mixed ((id % 10000))");
  session.run("VACUUM ANALYZE mixed, queries");
  session.run("CHECKPOINT");
}

double transactions_a_second(const std::string& script, const std::string& options) {
  const std::string report = testing::output_of(fmt::format(
      "pgbench -n -M prepared -T 4 {} -f - \"$MINIMA_TEST_CLUSTER\" <<'END'\n\\set q random(0, {})\n{}\nEND", options,
      kQueries - 1, script));
  return std::stod(report.substr(report.find("tps = ") + 6));
}

struct Load {
  std::string name;
  int clients;
  int tenants = 0;  // of 10,000 that pass the filter; 0 is no filter
  bool beside_inserts = false;
  bool beside_search = false;
};

Sample look_up_under(const Load& load) {
  Session session;
  static const bool is_made = (make_mixed_table(session), true);
  const std::string filter = load.tenants > 0 ? fmt::format("WHERE id % 10000 < {}", load.tenants) : "";
  const auto nearest = [&](const char* query, const char* column) {
    return fmt::format(
        "SELECT id FROM mixed {} ORDER BY minima.cosine_distance({}, (SELECT data FROM queries WHERE id = {})) LIMIT "
        "10",
        filter, column, query);
  };
  require(is_made && session.run(nearest("0", "data")) == session.run(nearest("0", "data || ''")), "a lookup's rows");

  Sample sample;
  std::future<double> inserts;
  if (load.beside_inserts) {
    session.run("CREATE SEQUENCE IF NOT EXISTS new_ids START 1000000");
    inserts = std::async(std::launch::async, transactions_a_second,
                         "INSERT INTO mixed SELECT nextval('new_ids'), data FROM mixed WHERE id = :q", "-c 2 -R 1000");
  }
  if (load.beside_search) session.send(testing::kEndlessCall);
  const double rate =
      transactions_a_second(nearest(":q", "data"), fmt::format("-c {} -j {}", load.clients, std::min(load.clients, 8)));
  if (load.beside_search) session.cancel();
  if (load.beside_inserts) sample.counters["inserts_a_second"] = inserts.get();
  sample.counters["lookups_a_second"] = rate;
  sample.ms = 1000 * load.clients / rate;
  return sample;
}

}  // namespace

void add_lookup_cases() {
  if (!testing::has_data_sets()) return;
  for (const Load& load : {Load{"clients:1", 1}, Load{"clients:8", 8}, Load{"clients:16", 16}, Load{"clients:64", 64},
                           Load{"filter:10", 16, 1000}, Load{"filter:1", 16, 100},
                           Load{.name = "beside_search", .clients = 1, .beside_search = true},
                           Load{.name = "beside_inserts", .clients = 16, .beside_inserts = true}}) {
    add_measured_once("lookups/" + load.name, [load] { return look_up_under(load); });
  }
}

}  // namespace minima::bench
