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

// The second vector is the first without its first 8 bytes, and with one byte changed. The third is unrelated.
TEST_P(SlicesFromSql, ASeededSearchLeavesTheGpuForSlicesOfOver64KiB) {
  constexpr std::uint32_t kMostOnGpu = 64 << 10;
  Random random(8);
  const Vector original = random.vector(kMostOnGpu + 40);
  Vector copy(original.begin() + 8, original.end());
  copy[1000] ^= 1;
  session().create_table("vectors", Vectors({original, copy, random.vector(original.size())}));

  for (const std::uint32_t size : {kMostOnGpu, kMostOnGpu + 4}) {
    SCOPED_TRACE(size);
    const std::vector<Match> expected{{.distance = 1.0 / size, .a = 0, .b = 1, .offset_a = 8, .offset_b = 0}};
    const std::string search = fmt::format("'TABLE vectors', {}, 4, max_distance => 1, seeded => true", size);
    EXPECT_EQ(session().matches("minima.slice_pairs(" + search + ")"), expected);
    EXPECT_EQ(session().value("SELECT device FROM minima.last_run()"), size > kMostOnGpu ? "cpu" : GetParam());

    const std::string table = fmt::format("seeded_{}", size);
    session().run(fmt::format("CALL minima.store_slice_pairs('{}', {}, parts => 2)", table, search));
    EXPECT_EQ(session().matches(table), expected);
    session().run("DROP TABLE " + table);
  }
}

// They are plain or compressed, in two tables, and with the chunks of other columns and of dead rows between them.
TEST_P(SlicesFromSql, ValuesStoredOutOfLineAreReadInAnyOrder) {
  session().create_table("vectors", Random(7).vectors(120, 1500, 9000));
  session().run(R"(DROP TABLE IF EXISTS others; CREATE TABLE others (id int, data bytea, more bytea);
      INSERT INTO others SELECT 200 + id, substr(data, 1, 500) || repeat(md5(data), 9000)::bytea || data,
                                CASE WHEN id % 3 = 0 THEN data END FROM vectors;
      UPDATE vectors SET data = data || 'x' WHERE id % 7 = 0; DELETE FROM others WHERE id % 5 = 0)");
  // Appending nothing has PostgreSQL fetch the value. A distance of 0 is then an equal whole.
  constexpr const char* kBoth = "(TABLE vectors UNION ALL SELECT id, data FROM others) AS both_tables";
  for (const char* const order : {"", "ORDER BY id DESC", "ORDER BY md5(id::text)"}) {
    EXPECT_EQ(session().value(
                  fmt::format("SELECT count(*) FROM minima.slice_pairs('SELECT * FROM {0} {1}', 999999, 999999, 0, "
                              "against => $$SELECT id, data || '' FROM {0}$$) WHERE id_a = id_b",
                              kBoth, order)),
              "216")
        << order;
  }
}

// The whole result would be five billion rows.
TEST_P(SlicesFromSql, ALimitStopsTheWorkAndNoTemporaryFileIsWritten) {
  session().create_table("vectors", Random(5).vectors(100'000, 100, 100));
  session().run("SET temp_file_limit = 0; SET statement_timeout = '60s'");
  EXPECT_EQ(session().run("SELECT * FROM minima.slice_pairs('TABLE vectors', 20, 1) LIMIT 10").size(), 10);
  EXPECT_EQ(session().run("SELECT id, cardinality(distances) FROM minima.slice_matrix('TABLE vectors', 20, 1) LIMIT 2"),
            (Rows{{"0", "99999"}, {"1", "99998"}}));
}

// Their pairs would be five billion.
TEST_P(SlicesFromSql, IdenticalVectorsAreOneGroup) {
  session().create_table("vectors", Vectors(std::vector(100'000, Random(6).vector(300))));
  session().run("SET statement_timeout = '60s'");
  EXPECT_EQ(session().run("SELECT count(*), max(group_id) FROM minima.slice_groups('TABLE vectors', 264, 264, 0)"),
            (Rows{{"100000", "0"}}));
}

INSTANTIATE_ON_BOTH_DEVICES(SlicesFromSql);

// AcoustID's published answers.
class Fingerprints : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || !has_data_sets()) GTEST_SKIP() << "no device or no data sets";
    session().load_csv("prints", "id int, label text, data bytea", "slices/chromaprint.csv.gz");
  }

  // How many of the 8 true pairs come closer than all unrelated ones. 11 to 14 share a song, and count as neither.
  std::string separated(const std::string& pairs) {
    return session().value(fmt::format(
        "WITH found AS (SELECT distance, (id_a, id_b) IN ((1, 2), (3, 4), (5, 6), (7, 8), (9, 11), (9, 12), (9, 13), "
        "(9, 14)) AS related FROM {} WHERE id_a < least(id_b, 11)) "
        "SELECT count(*) FILTER (WHERE distance < (SELECT min(distance) FROM found WHERE NOT related)) "
        "FROM found WHERE related HAVING count(*) = 8",
        pairs));
  }

  static std::string pairs(int shift, const std::string& more) {
    return fmt::format("minima.slice_pairs('SELECT id, data FROM prints', 264, {}, {})", shift, more);
  }
};

TEST_P(Fingerprints, EveryOffsetSeparatesAllTruePairs) {
  for (const std::string metric : {"metric => 'l1'", "metric => 'hamming'"}) {
    EXPECT_EQ(session().value("SELECT offset_a - offset_b FROM " + pairs(4, metric) + " WHERE (id_a, id_b) = (1, 2)"),
              "972");
    EXPECT_EQ(separated(pairs(4, metric)), "8") << metric;
  }
}

TEST_P(Fingerprints, CoarserSearchesSeparateFewer) {
  EXPECT_EQ(separated(pairs(264, "metric => 'l1'")), "6");
  EXPECT_EQ(separated(pairs(264, "against => 'SELECT id, substr(data, 2) FROM prints', lags => '[0,)'")), "0");
}

TEST_P(Fingerprints, SharedSilenceHidesThePairsUnlessItIsLeftOut) {
  session().run("UPDATE prints SET data = data || decode(repeat('4d1d5025', 80), 'hex') WHERE length(data) >= 264");
  EXPECT_EQ(separated(pairs(4, "metric => 'hamming'")), "0");
  EXPECT_EQ(session().value("SELECT offset_a - offset_b FROM " + pairs(4, "metric => 'hamming', min_activity => 10") +
                            " WHERE (id_a, id_b) = (1, 2)"),
            "972");
}

INSTANTIATE_ON_BOTH_DEVICES(Fingerprints);

// A limit lets a search rule slice pairs out unseen. A search without one sums them all.
class Music : public OnDevice {};

TEST_P(Music, ALimitChangesNoRow) {
  if (!has_data_sets()) GTEST_SKIP() << "no data sets";
  session().load_csv("music", "id int, name text, source int, data bytea", "slices/music.csv.gz");
  const std::string search = "'SELECT id, substr(data, 1, 2000) FROM music WHERE length(data) >= 264', 264, 4";
  const auto expect_same = [&](const std::string& rows, const std::string& expected) {
    const Rows found = session().run(rows + " ORDER BY 1, 2");
    EXPECT_GT(found.size(), 10) << rows;
    EXPECT_TRUE(found == session().run(expected + " ORDER BY 1, 2")) << rows;
  };

  for (const auto& [limit, options] :
       {std::pair{1, "metric => 'hamming', min_activity => 17"}, {15, "lags => '[-800, 1200]'"}}) {
    session().run(
        fmt::format("DROP TABLE IF EXISTS summed, stored; CREATE TABLE summed AS "
                    "SELECT * FROM minima.slice_pairs({}, {}) WHERE distance <= {}",
                    search, options, limit));
    const std::string limited = fmt::format("{}, max_distance => {}, {}", search, limit, options);
    expect_same(fmt::format("SELECT * FROM minima.slice_pairs({})", limited), "TABLE summed");
    expect_same(fmt::format("SELECT * FROM minima.slice_groups({})", limited),
                "SELECT * FROM minima.components('SELECT id_a, id_b FROM summed')");
    expect_same(fmt::format("SELECT id_a, id_b, distance FROM minima.slice_neighbors({}, k => 1)", limited),
                "SELECT * FROM (SELECT DISTINCT ON (id_a) * FROM (SELECT id_a, id_b, distance FROM summed UNION ALL "
                "SELECT id_b, id_a, distance FROM summed) AS both_ways ORDER BY id_a, distance, id_b) AS nearest");
    session().run(fmt::format("CALL minima.store_slice_pairs('stored', {}, parts => 3)", limited));
    expect_same("TABLE stored", "TABLE summed");
  }
}

// A variant's name ends in its start within its source, in seconds. An item is 4096 / 3 samples at 11,025 Hz.
TEST_P(Music, NearlyEveryVariantHasAStretchAtItsPlantedStart) {
  if (!has_data_sets()) GTEST_SKIP() << "no data sets";
  session().load_csv("music", "id int, name text, source int, data bytea", "slices/music.csv.gz");
  for (const char* seeded : {"false", "true"}) {
    EXPECT_EQ(session().value(fmt::format(R"(
        SELECT count(DISTINCT v.id) FROM music AS v, minima.slice_overlaps(
            format('SELECT id, data FROM music WHERE id = %s', v.id), 264, 4, 1, metric => 'hamming', seeded => {},
            against => format('SELECT id, data FROM music WHERE id = %s', v.source)) AS o
        WHERE v.id <> v.source AND o.length >= 0.9 * length(v.data)
          AND abs((offset_b - offset_a) / 4 - split_part(v.name, '@', 2)::float8 * 11025 * 3 / 4096) <= 2)",
                                          seeded)),
              "66")
        << seeded;
  }
}

// The planted excerpts are ten seconds long, and noisy. Their closest slices are found without the index.
TEST_P(Music, SharesAudioFindsTheExcerptsThatALimitOfOneCan) {
  if (!has_data_sets()) GTEST_SKIP() << "no data sets";
  session().load_csv("music", "id int, name text, source int, data bytea", "slices/music.csv.gz");
  session().run("CREATE INDEX ON music USING minima (data); SET enable_seqscan = off; SET jit = off");
  const std::string pairs =
      "SELECT clip.id, track.id FROM music AS clip, music AS track WHERE clip.name LIKE '%excerpt10%' AND track.id <= "
      "201 AND ";
  const Rows expected = session().run(
      pairs +
      "track.id = clip.source AND minima.slice_distance(clip.data, track.data, 236, 4, 'hamming') <= 1 ORDER BY 1");
  EXPECT_GT(expected.size(), 5);
  // Tracks 165 and 194 are versions of one piece.
  EXPECT_EQ(
      session().run(pairs +
                    "minima.shares_audio(track.data, clip.data) AND (clip.source, track.id) <> (194, 165) ORDER BY 1"),
      expected);
}

INSTANTIATE_ON_BOTH_DEVICES(Music);

}  // namespace
}  // namespace minima::testing
