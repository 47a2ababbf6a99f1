// The float vector functions from SQL, against published answers.
#include <fmt/core.h>

#include "server/on_device.hpp"
#include "support/data_sets.hpp"

namespace minima::testing {
namespace {

class FloatVectorsFromSql : public OnDevice {};

TEST_P(FloatVectorsFromSql, TheTwoPostedVectors) {
  if (!has_data_sets()) GTEST_SKIP() << "no data sets";
  const auto row = session()
                       .run(fmt::format("SELECT minima.cosine_similarity(a, b), minima.inner_product(a, b), "
                                        "minima.l2_distance(a, b), minima.l1_distance(a, b) "
                                        "FROM decode('{}', 'base64') AS a, decode('{}', 'base64') AS b",
                                        read_data_set("examples/vector1.b64"), read_data_set("examples/vector2.b64")))
                       .at(0);
  // NumPy adds in another order.
  EXPECT_NEAR(std::stod(row[0]) / 0.6441226408996046, 1, 1e-15);
  EXPECT_NEAR(std::stod(row[1]) / 45755.01927196329, 1, 1e-15);
  EXPECT_NEAR(std::stod(row[2]) / 225.1739112464733, 1, 1e-15);
  EXPECT_NEAR(std::stod(row[3]) / 2855.1994455754757, 1, 1e-15);
}

// The published order of equal distances is not by id, which shows only beyond the tenth.
TEST_P(FloatVectorsFromSql, SiftNeighborsAreThePublishedOnes) {
  if (!has_data_sets()) GTEST_SKIP() << "no data sets";
  session().load_csv("base", "id int, label text, data bytea", "vectors/siftsmall_base.csv.gz");
  session().load_csv("queries", "id int, label text, data bytea", "vectors/siftsmall_query.csv.gz");
  session().load_csv("truth", "query_id int, rank int, base_id int", "vectors/siftsmall_groundtruth.csv.gz");
  const auto found = [](int k) {
    return fmt::format(
        "minima.vector_neighbors('SELECT id, data FROM queries', {}, 'l2', against => 'SELECT id, data FROM base')", k);
  };

  const Rows top = session().run("SELECT id_a, rank, id_b FROM " + found(10) + " ORDER BY 1, 2");
  EXPECT_EQ(session().value("SELECT device FROM minima.last_run()"), GetParam());
  EXPECT_EQ(top.size(), 1000);
  EXPECT_EQ(top, session().run("SELECT * FROM truth WHERE rank <= 10 ORDER BY 1, 2"));
  EXPECT_EQ(session().run("SELECT id_a, id_b FROM " + found(100) + " ORDER BY 1, 2"),
            session().run("SELECT query_id, base_id FROM truth ORDER BY 1, 2"));
}

// The whole result would be five billion rows.
TEST_P(FloatVectorsFromSql, ALimitStopsTheWorkAndNoTemporaryFileIsWritten) {
  session().create_table("vectors", Random(5).float_vectors(100'000, 8));
  session().run("SET temp_file_limit = 0; SET statement_timeout = '60s'");
  EXPECT_EQ(session().run("SELECT * FROM minima.vector_pairs('TABLE vectors', 2) LIMIT 10").size(), 10);
}

TEST_P(FloatVectorsFromSql, ATimeoutEndsASearchInWhichAllPairsTie) {
  session().run("SET statement_timeout = '1s'");
  EXPECT_EQ(sqlstate_of([&] {
              session().run(
                  "SELECT minima.vector_neighbors('SELECT i, minima.pack(array_fill(1, ARRAY[64])) "
                  "FROM generate_series(1, 500000) AS i')");
            }),
            "57014");
  session().run("SET statement_timeout = '20s'");
  EXPECT_EQ(session().value("SELECT count(*) FROM minima.vector_pairs('SELECT i, ARRAY[i] "
                            "FROM generate_series(1, 10000) AS i', 1, 'l2')"),
            "9999");
}

// A block with EXCEPTION fails in parallel mode.
TEST_P(FloatVectorsFromSql, AParallelUnsafeCastKeepsItsQuerySerial) {
  session().run(R"(BEGIN; CREATE TYPE spelt AS (numbers text);
      CREATE FUNCTION reals_of(spelt) RETURNS real[] LANGUAGE plpgsql AS $$
          BEGIN RETURN $1.numbers::real[]; EXCEPTION WHEN data_exception THEN RETURN NULL; END $$;
      CREATE CAST (spelt AS real[]) WITH FUNCTION reals_of(spelt);
      CREATE TABLE spellings AS SELECT i, ROW(format('{%s}', i * i))::spelt FROM generate_series(1, 1000) AS i;
      SET LOCAL parallel_setup_cost = 0; SET LOCAL parallel_tuple_cost = 0; SET LOCAL min_parallel_table_scan_size = 0)");
  const std::string query = "SELECT * FROM spellings WHERE i % 300 = 0";
  EXPECT_TRUE(session().value("EXPLAIN " + query).starts_with("Gather"));
  EXPECT_EQ(session().run("SELECT id_a, id_b FROM minima.vector_neighbors('" + query + "', metric => 'l1')"),
            (Rows{{"300", "600"}, {"600", "300"}, {"900", "600"}}));
  session().run("ROLLBACK");
}

INSTANTIATE_ON_BOTH_DEVICES(FloatVectorsFromSql);

}  // namespace
}  // namespace minima::testing
