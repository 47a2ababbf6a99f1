// The index files that each release wrote are put in the place of this version's, as an upgrade of the binaries leaves
// them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

void expect_the_rows_of_a_table_scan(Session& session) {
  for (const std::string query :
       {"SELECT id FROM indexed ORDER BY minima.slice_distance(data, sha256(int4send(1263)), 16, 4), id LIMIT 200",
        "SELECT id FROM indexed WHERE minima.slices_within(data, sha256(int4send(1263)), 16, 4, 0, seeded => true)",
        "SELECT id FROM indexed ORDER BY minima.l2_distance(embedding, minima.pack(array_fill(9, '{43}'))), id LIMIT "
        "200"}) {
    SCOPED_TRACE(query);
    session.run("SET enable_seqscan = on; SET enable_indexscan = off; SET enable_bitmapscan = off");
    const Rows scanned = session.run(query);
    EXPECT_FALSE(scanned.empty());
    session.run("SET enable_seqscan = off; SET enable_indexscan = on");
    EXPECT_NE(session.value("EXPLAIN (FORMAT json) " + query).find("Index Name"), std::string::npos);
    EXPECT_EQ(session.run(query), scanned);
  }
  if (session.value("SELECT to_regproc('check_lookups') IS NOT NULL") == "t")
    session.run("CALL check_lookups()");  // 0.2.0 has none
}

void expect_pages_to_serve(const std::filesystem::path& release) {
  // The files have no checksums, which PostgreSQL 18 turns on by default.
  const Cluster cluster("ignore_checksum_failure = on");
  run_command(fmt::format(R"(psql -Xq -v ON_ERROR_STOP=1 -d "{}" -f '{}/indexed.sql')", cluster.connection_string(),
                          release.string()));
  const Rows files = cluster.connect("cpu")->run(
      "SELECT indexrelid::regclass, pg_relation_filepath(indexrelid) FROM pg_index WHERE indrelid = "
      "'indexed'::regclass");
  cluster.stop("fast");
  for (const auto& file : files)
    run_command(fmt::format("cat '{}/{}.pages' >'{}/data/{}'", release.string(), file[0], cluster.folder(), file[1]));
  ASSERT_TRUE(cluster.try_start());

  const auto session = cluster.connect("cpu");
  expect_the_rows_of_a_table_scan(*session);
  session->run("INSERT INTO indexed SELECT id + 1000 * n, data, embedding FROM indexed, generate_series(1, 3) AS n");
  expect_the_rows_of_a_table_scan(*session);
  session->run("DELETE FROM indexed WHERE id < 3000");
  session->run("VACUUM indexed");
  expect_the_rows_of_a_table_scan(*session);
}

TEST(ReleasedPages, ServeLookupsInsertsAndVacuum) {
  if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
  int releases = 0;
  for (const std::filesystem::path& release : std::filesystem::directory_iterator("test/releases")) {
    if (!std::filesystem::exists(release / "indexed.sql")) continue;
    SCOPED_TRACE(release);
    expect_pages_to_serve(release);
    ++releases;
  }
  EXPECT_GT(releases, 0);
}

}  // namespace
}  // namespace minima::testing
