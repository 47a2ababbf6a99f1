// Calls that need no table, for tests and benchmarks of the engine.
#pragma once

#include <array>

namespace minima::testing {

// Vector i is 4,096 times the byte i, so 255 pairs are within distance 1. It is too large to run in place.
inline constexpr const char* kShortCall =
    "SELECT count(*) FROM minima.slice_pairs('SELECT i, decode(repeat(lpad(to_hex(i), 2, ''0''), 4096), ''hex'') "
    "FROM generate_series(0, 255) AS i', 264, 264, 1)";
inline constexpr const char* kShortAnswer = "255";

// One pair of 4e14 slice pairs: two minutes on the fastest device.
inline constexpr const char* kEndlessCall =
    "SELECT * FROM minima.slice_pairs('SELECT i, repeat(''xxxxxxxxxx'', 2000000)::bytea FROM generate_series(1, 2) AS "
    "i', 264, 1)";

struct LongCall {
  const char* name = "";
  const char* sql = "";
  bool uses_engine = true;
};

// Each takes many seconds on any device. Some spend their first seconds reading, sorting and preparing.
inline constexpr std::array kLongCalls{
    LongCall{"one_pair", kEndlessCall},
    LongCall{"many_rows",
             "SELECT * FROM minima.slice_neighbors('SELECT i * 2654435761 % 4294967296, int8send(i) "
             "FROM (SELECT generate_series(1, 2000000::bigint) AS i) AS s', 4, 1, k => 10)"},
    LongCall{"text_ids",
             "SELECT * FROM minima.slice_neighbors_by(NULL::text, 'SELECT ''/music/library/'' || hashint8(i) || i, "
             "int8send(i) "
             "FROM (SELECT generate_series(1, 2000000::bigint) AS i) AS s', 4, 1, k => 10)"},
    LongCall{"filtered",
             "SELECT * FROM minima.slice_pairs('SELECT i, decode(repeat(encode(sha512(int4send(i)), ''hex''), 128), "
             "''hex'') FROM generate_series(1, 6000) AS i', 264, 1, max_distance => 10)"},
    LongCall{"seeded",
             "SELECT count(*) FROM minima.slice_pairs('SELECT i, decode(repeat(md5(''x''), 250), ''hex'') "
             "FROM generate_series(1, 20000) AS i', 264, 4, 1, min_activity => 255, seeded => true)"},
    LongCall{"overlaps",
             "SELECT * FROM minima.slice_overlaps('SELECT i, repeat(''abcdefgh'', 500000)::bytea FROM "
             "generate_series(1, 2) AS i', "
             "264, 4, 1, lags => '[0,160000]', seeded => true)"},
    LongCall{"vectors",
             "SELECT * FROM minima.vector_neighbors('SELECT i, repeat(''xxxx'', 64)::bytea FROM generate_series(1, "
             "300000) AS i')"},
    LongCall{"join",
             "WITH t AS (SELECT i, decode(repeat(encode(sha512(int4send(i)), 'hex'), 128), 'hex') AS v FROM "
             "generate_series(1, 20000) AS i) SELECT count(*) FROM t AS a JOIN t AS b ON a.i < b.i AND "
             "minima.slice_distance(a.v, b.v, 264, 1) <= 10"},
    LongCall{
        "join_of_many_rows",
        "WITH t AS NOT MATERIALIZED (SELECT generate_series(1, 5000000) AS i) SELECT count(*) FROM t AS a JOIN t AS b "
        "ON a.i % 1000 = b.i % 1000 AND minima.hamming_distance(a.i, b.i) <= 12",
        false},
    LongCall{"paths",
             "SELECT * FROM minima.path_cost(minima.grid(array_fill(0, ARRAY[700, 700])), "
             "'SELECT i AS source, 489999 - i AS target FROM generate_series(0, 199999) AS i')"},
    LongCall{"contract", "SELECT minima.contract(minima.grid(array_fill(0, ARRAY[700, 700])))"},
    LongCall{"alternatives",
             "SELECT * FROM minima.k_shortest_paths(minima.grid(array_fill(0, ARRAY[200, 200])), 0, 39999, 1000000)"},
    LongCall{"short_tour",
             "SELECT minima.short_tour(minima.grid(array_fill(0, ARRAY[50, 50])), "
             "ARRAY(SELECT (7 * i + j) % 2500 FROM generate_series(1::bigint, 2000) AS i)) FROM generate_series(1, 99) "
             "AS j"},
    LongCall{"lengths",
             "SELECT count(*) FROM minima.cost_matrix('SELECT i AS id, i AS source, i + 1 AS target, 1 AS cost FROM "
             "generate_series(1, 500000) AS i', array_fill(1, ARRAY[200000]), array_fill(500000, ARRAY[2]), "
             "lengths => 'SELECT generate_series(1, 500000) AS id, 1 AS length')"},
    LongCall{"series",
             "SELECT * FROM minima.series_discords(ARRAY(SELECT random() FROM (SELECT generate_series(1, 5000000)) AS "
             "s), 100)"},
    LongCall{"permutations",
             "SELECT minima.best_permutation(array_fill(1, ARRAY[16, 16]), i) FROM generate_series(1, 9) AS i"},
    LongCall{"triangles",
             "SELECT minima.best_triangle(format('SELECT i, i, i * i + %s FROM generate_series(1, 10000) AS i', j)) "
             "FROM generate_series(1, 99) AS j"},
    LongCall{"walks", "SELECT count(*) FROM generate_series(1, 99) AS i, minima.walk_range(10000, i / 100.0)"},
    LongCall{"photons",
             R"(SELECT * FROM minima.photon_transport('{"shapes": [{"sphere": {"center": [0, 0, 0], "radius": 1e6}, )"
             R"("mua": 0, "mus": 1e3}], "source": {"position": [0, 0, 0], "direction": [0, 0, 1]}}', 1000000))"},
    LongCall{"reductions",
             "SELECT sum(length(minima.broadcast_min(data, i, 'uint8'))) "
             "FROM CAST(repeat('xxxxxxxxxx', 3000000) AS bytea) AS data, generate_series(1, 10000) AS i",
             false},
    LongCall{"components",
             "SELECT * FROM minima.components('SELECT i % 1000003, i * 7 % 1000003 "
             "FROM (SELECT generate_series(1, 1e10::bigint) AS i) AS s')",
             false},
    LongCall{"two_vectors", "SELECT minima.slice_distance(v, v, 264, 1) FROM CAST(repeat('x', 2000000) AS bytea) AS v",
             false},
};

}  // namespace minima::testing
