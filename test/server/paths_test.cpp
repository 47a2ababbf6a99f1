// The path functions from SQL against published and independently computed answers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "server/on_device.hpp"
#include "support/data_sets.hpp"

namespace minima::testing {
namespace {

// How many steps of the table `steps` do not follow an edge of `edges` to the next step at that edge's cost.
std::string count_false_steps(const std::string& edges, const std::string& directed) {
  return fmt::format(R"(
      SELECT count(*)
      FROM (SELECT *, lead(node) OVER w AS next, lead(agg_cost) OVER w AS next_cost FROM steps WINDOW w AS (ORDER BY seq)) AS s
      LEFT JOIN (SELECT * FROM ({}) AS e) AS e ON e.id = edge
      WHERE NOT coalesce((path_seq = 1) = (node = start_vid) AND (path_seq > 1 OR agg_cost = 0) AND CASE
          WHEN edge = -1 THEN node = end_vid AND s.cost = 0
          ELSE next_cost = agg_cost + s.cost AND s.cost >= 0 AND (
              (node, next, s.cost) IN ((source, target, e.cost), (target, source, reverse_cost)) OR
              NOT {} AND (next, node, s.cost) IN ((source, target, e.cost), (target, source, reverse_cost))) END, false))",
                     edges, directed);
}

std::string with_commas(std::string list) {
  std::ranges::replace(list, ' ', ',');
  return list;
}

class PathsFromSql : public OnDevice {
 protected:
  void SetUp() override {
    if (!has_data_sets()) GTEST_SKIP() << "no data sets";
    OnDevice::SetUp();
  }

  void store_graph(const std::string& expression) {
    session().run("DROP TABLE IF EXISTS stored; CREATE TABLE stored AS SELECT " + expression);
  }

  void find_steps(const std::string& call) {
    session().run("DROP TABLE IF EXISTS steps; CREATE TABLE steps AS SELECT * FROM minima.shortest_path(" + call + ")");
  }

  void expect_example(const std::vector<std::string>& example);
  void expect_expected_costs(const std::string& name);
  void expect_scenarios(const std::string& map, const std::string& scenarios, double tolerance, std::size_t sample);
};

// Paths tie, so they are compared by cost and checked to be real; trees by their vertices, costs and order.
void PathsFromSql::expect_example(const std::vector<std::string>& example) {
  const std::string& kind = example[1];
  const std::string& directed = example[2];
  const std::string reverse_cost = example[3] == "true" ? ", reverse_cost" : "";
  const auto vertices = [](const std::string& list) {
    return list.find(' ') == std::string::npos ? list : "ARRAY[" + with_commas(list) + "]";
  };
  std::string ends = kind == "driving"
                         ? fmt::format("{}, {}, nearest_only => {}", vertices(example[4]), example[7], example[8])
                         : vertices(example[4]) + ", " + vertices(example[5]);
  if (!example[6].empty()) {
    ends = fmt::format(
        "$$SELECT split_part(p, ':', 1)::int AS source, split_part(p, ':', 2)::int AS target FROM "
        "string_to_table('{}', ' ') AS p$$",
        example[6]);
  }

  Rows expected;
  for (const auto& row : read_table("graphs/pgrouting-sample." + kind + ".csv")) {
    if (row[0] != example[0]) continue;
    if (kind == "cost" || kind == "matrix") expected.push_back({row[1], row[2], row[3]});
    if (kind == "dijkstra") expected.push_back({row[1], row[2], row[3], row[4], row[7], row[8]});
    if (kind == "driving") expected.push_back({row[1], row[2], row[3], row[5], row[7], row[8]});
  }
  ASSERT_EQ(std::to_string(expected.size()), example[9]);

  for (const std::string& graph :
       {fmt::format("'SELECT id, source, target, cost{} FROM edges'", reverse_cost),
        fmt::format("(SELECT minima.graph_agg(id, source, target, cost{}) FROM edges)", reverse_cost)}) {
    const std::string call = fmt::format("{}, {}, directed => {}", graph, ends, directed);
    std::string sql = "SELECT * FROM minima.path_cost(" + call + ")";
    if (kind == "driving")
      sql = "SELECT seq, depth, start_vid, node, cost, agg_cost FROM minima.reachable(" + call + ")";
    if (kind == "dijkstra") {
      find_steps(call);
      const std::string edges =
          reverse_cost.empty() ? "SELECT id, source, target, cost, -1 AS reverse_cost FROM edges" : "TABLE edges";
      EXPECT_EQ(session().value(count_false_steps(edges, directed)), "0");
      sql = "SELECT seq, path_seq, start_vid, end_vid, cost, agg_cost FROM steps ORDER BY seq";
    }
    EXPECT_EQ(session().run(sql), expected) << example[0] << ": " << call;
  }
}

TEST_P(PathsFromSql, ThePublishedExamplesOfPgRouting) {
  session().load_edges("edges", "graphs/pgrouting-sample.csv");
  const auto examples = read_table("graphs/pgrouting-sample.cases.csv");
  ASSERT_EQ(examples.size(), 57);
  for (const auto& example : examples) expect_example(example);
}

void PathsFromSql::expect_expected_costs(const std::string& name) {
  session().load_edges("edges", "graphs/" + name + ".csv.gz");
  session().load_csv("expected", "source bigint, target bigint, cost float8", "graphs/" + name + ".expected.csv");
  store_graph("minima.graph_agg(id, source, target, cost, reverse_cost) FROM edges");

  // The expected costs have 12 significant digits.
  const auto compare = [&](const std::string& found) {
    return session().run(fmt::format(R"(
        SELECT count(*), count(*) FILTER (WHERE abs(agg_cost - cost) <= 1e-11 * cost OR num_nulls(agg_cost, cost) = 2)
        FROM expected FULL JOIN ({}) AS found ON (start_vid, end_vid) = (source, target))",
                                     found));
  };
  const Rows all_right{{"200", "200"}};
  EXPECT_EQ(compare("SELECT * FROM minima.path_cost('TABLE edges', 'TABLE expected')"), all_right);
  EXPECT_EQ(session().value("SELECT device FROM minima.last_run()"), GetParam());
  for (const bool contracted : {false, true}) {
    if (contracted) session().run("UPDATE stored SET graph_agg = minima.contract(graph_agg)");
    find_steps("(TABLE stored), 'TABLE expected'");
    EXPECT_EQ(compare("SELECT start_vid, end_vid, agg_cost FROM steps WHERE edge = -1"), all_right);
    EXPECT_EQ(session().value(count_false_steps("TABLE edges", "true")), "0");
  }
  EXPECT_EQ(
      compare("SELECT c.* FROM minima.path_cost((TABLE stored), ARRAY(SELECT source FROM expected), "
              "ARRAY(SELECT target FROM expected)) AS c JOIN expected ON (start_vid, end_vid) = (source, target)"),
      all_right);
}

TEST_P(PathsFromSql, NewYork) { expect_expected_costs("usa-road-ny"); }
TEST_P(PathsFromSql, Chicago) { expect_expected_costs("chicago-regional"); }
TEST_P(PathsFromSql, WikipediaVotes) { expect_expected_costs("wiki-vote"); }

// The cost of walking these steps, or NaN if one is not a legal move.
double walk(const Rows& steps, const std::string& cells, long width) {
  const auto is_free = [&](long x, long y) { return cells.at(static_cast<std::size_t>((y * width) + x)) == '.'; };
  double cost = 0;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const auto [y0, x0] = std::ldiv(std::stol(steps[i - 1][0]), width);
    const auto [y1, x1] = std::ldiv(std::stol(steps[i][0]), width);
    const bool legal =
        std::max(std::abs(x1 - x0), std::abs(y1 - y0)) == 1 && is_free(x1, y1) && is_free(x0, y1) && is_free(x1, y0);
    cost += legal ? std::sqrt(std::abs(x1 - x0) + std::abs(y1 - y0)) : std::nan("");
  }
  return cost;
}

// Checks the costs of about `sample` problems, or of all on a GPU, and the paths of ten.
void PathsFromSql::expect_scenarios(const std::string& map, const std::string& scenarios, double tolerance,
                                    std::size_t sample) {
  SCOPED_TRACE(map);
  const std::string text = read_data_set("grids/" + map);
  std::string cells = text.substr(text.find("map") + 3);
  std::erase_if(cells, [](char cell) { return cell == '\r' || cell == '\n'; });
  store_graph("minima.grid($map$" + text + "$map$, diagonal => true)");

  const auto problems = read_table("grids/" + scenarios, '\t');
  const long width = std::stol(problems.front()[2]);
  const std::size_t stride = GetParam() == "gpu" ? 1 : std::max<std::size_t>(problems.size() / sample, 1);
  std::string values;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const auto& problem = problems[i];
    const long source = (std::stol(problem[5]) * width) + std::stol(problem[4]);
    const long target = (std::stol(problem[7]) * width) + std::stol(problem[6]);
    if (source == target) continue;
    if (i % stride == 0) values += fmt::format("{}({}, {}, {})", values.empty() ? "" : ",", source, target, problem[8]);
    if (i % (problems.size() / 10) != 5) continue;

    const Rows steps = session().run(
        fmt::format("SELECT node, agg_cost FROM minima.shortest_path((TABLE stored), {}, {})", source, target));
    ASSERT_FALSE(steps.empty());
    EXPECT_EQ(std::pair(std::stol(steps.front()[0]), std::stol(steps.back()[0])), std::pair(source, target));
    EXPECT_EQ(walk(steps, cells, width), std::stod(steps.back()[1]));
    EXPECT_NEAR(std::stod(steps.back()[1]), std::stod(problem[8]), tolerance * std::stod(problem[8]));
  }

  session().run("DROP TABLE IF EXISTS expected; CREATE TABLE expected (source, target, cost) AS VALUES " + values);
  EXPECT_EQ(session().value(fmt::format(R"(
      SELECT bool_and(coalesce(abs(agg_cost - cost) <= {} * cost, false))
      FROM expected FULL JOIN minima.path_cost((TABLE stored), 'TABLE expected') ON (start_vid, end_vid) = (source, target))",
                                        tolerance)),
            "t");
}

TEST_P(PathsFromSql, TheMovingAiScenarios) {
  expect_scenarios("arena.map", "arena.map.scen", 1e-5, 1000);
  expect_scenarios("den312d.map", "den312d.map.scen", 1e-8, 1000);
  expect_scenarios("Boston_0_256.map", "Boston_0_256.map.scen", 1e-8, 1000);
  expect_scenarios("brc202d.map.gz", "brc202d.map.scen", 1e-5, 100);
  expect_scenarios("maze512-1-0.map.gz", "maze512-1-0.map.scen.gz", 1e-5, 100);
  expect_scenarios("8room_000.map.gz", "8room_000.map.scen", 1e-5, 100);
  expect_scenarios("random512-10-0.map.gz", "random512-10-0.map.scen", 1e-5, 100);
  expect_scenarios("Paris_1_1024.map.gz", "Paris_1_1024.map.scen.gz", 1e-8, 30);
}

TEST_P(PathsFromSql, TheSmallMap) {
  store_graph("minima.grid('" + read_data_set("examples/gridmap.txt") + "')");
  EXPECT_EQ(session().run("SELECT count(*), max(agg_cost) FROM minima.shortest_path((TABLE stored), 1, 783)"),
            (Rows{{"54", "53"}}));
  EXPECT_EQ(session().run("SELECT count(*), max(agg_cost), sum(agg_cost) FROM minima.reachable((TABLE stored), 1)"),
            (Rows{{"452", "62", "14382"}}));
}

INSTANTIATE_ON_BOTH_DEVICES(PathsFromSql);

}  // namespace
}  // namespace minima::testing
