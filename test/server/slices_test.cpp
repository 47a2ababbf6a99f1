// The slice functions from SQL against the reference, on real series and on sizes that take several batches.
#include <fmt/core.h>

#include <sstream>

#include "core/slices/reference.hpp"
#include "server/on_device.hpp"
#include "support/data_sets.hpp"
#include "support/matches.hpp"

namespace minima::testing {
namespace {

using slices::Match;

// The last column of each row is the data, as \x and hex digits.
Vectors read_vectors(const std::string& name) {
  Vectors vectors;
  for (const auto& row : read_table("slices/" + name + ".csv.gz")) {
    Vector data;
    for (std::size_t i = 2; i + 1 < row.back().size(); i += 2) {
      data.push_back(static_cast<std::uint8_t>(std::stoi(row.back().substr(i, 2), nullptr, 16)));
    }
    vectors.add(data);
  }
  return vectors;
}

class SlicesFromSql : public OnDevice {
 protected:
  void expect_reference_rows(const Vectors& vectors, slices::Slicing slicing) {
    const std::vector<Match> pairs = slices::reference::pairs({.slicing = slicing}, vectors.corpus(), nullptr);
    const std::string arguments =
        fmt::format("'SELECT * FROM vectors ORDER BY md5(id::text)', {}, {}", slicing.size_bytes, slicing.shift_bytes);
    SCOPED_TRACE(arguments);

    EXPECT_TRUE(session().matches("minima.slice_neighbors(" + arguments + ", k => 10) ORDER BY id_a, rank") ==
                slices::reference::neighbors(pairs, 10, true));
    EXPECT_EQ(session().value("SELECT device FROM minima.last_run()"), GetParam());
    EXPECT_TRUE(by_pair(session().matches("minima.slice_pairs(" + arguments + ")")) == pairs);

    std::vector<float> matrix;
    for (const auto& row : session().run("SELECT array_to_string(distances, ' ') FROM minima.slice_matrix(" +
                                         arguments + ") ORDER BY id")) {
      std::istringstream text(row[0]);
      for (float distance = 0; text >> distance;) matrix.push_back(distance);
    }
    EXPECT_TRUE(matrix == distances_of(pairs));
  }

  void expect_reference_rows(const std::string& name, std::uint32_t rows, slices::Slicing finer) {
    if (!has_data_sets()) GTEST_SKIP() << "no data sets";
    const Vectors vectors = read_vectors(name);
    ASSERT_EQ(vectors.size(), rows);
    session().create_table("vectors", vectors);
    expect_reference_rows(vectors, {.size_bytes = 264, .shift_bytes = 264});
    expect_reference_rows(vectors, finer);
  }
};

TEST_P(SlicesFromSql, EyeMovements) {
  expect_reference_rows("eog_horizontal", 724, {.size_bytes = 125, .shift_bytes = 101});
}

TEST_P(SlicesFromSql, AppliancesOfMixedLengths) {
  expect_reference_rows("plaid", 1074, {.size_bytes = 200, .shift_bytes = 31});
}

TEST_P(SlicesFromSql, ResultsOfManyBatches) {
  const Vectors vectors = Random(3).vectors(1200, 1, 60, 4);
  session().create_table("vectors", vectors);
  expect_reference_rows(vectors, {.size_bytes = 13, .shift_bytes = 7});
}

TEST_P(SlicesFromSql, VectorsOfAMegabyte) {
  const Vectors vectors = Random(4).vectors(4, 1 << 20, 1 << 20);
  session().create_table("vectors", vectors);
  expect_reference_rows(vectors, {.size_bytes = 264, .shift_bytes = 2001});
}

// The whole result would be five billion rows.
TEST_P(SlicesFromSql, ALimitStopsTheWorkAndNoTemporaryFileIsWritten) {
  session().create_table("vectors", Random(5).vectors(100'000, 100, 100));
  session().run("SET temp_file_limit = 0; SET statement_timeout = '60s'");
  EXPECT_EQ(session().run("SELECT * FROM minima.slice_pairs('TABLE vectors', 20, 1) LIMIT 10").size(), 10);
  EXPECT_EQ(session().run("SELECT id, cardinality(distances) FROM minima.slice_matrix('TABLE vectors', 20, 1) LIMIT 2"),
            (Rows{{"0", "99999"}, {"1", "99998"}}));
}

INSTANTIATE_ON_BOTH_DEVICES(SlicesFromSql);

}  // namespace
}  // namespace minima::testing
