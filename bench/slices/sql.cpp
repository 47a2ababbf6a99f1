// The slice functions through SQL, timed at the client, from reading the table to counting the rows on the server.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <sstream>
#include <string>

#include "core/slices/block.hpp"
#include "harness.hpp"
#include "slices/workloads.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using testing::Session;

constexpr std::uint32_t kMatrixSampleStride = 50;

void check_matrix(Session& session, const std::string& call) {
  const std::vector<float>& expected = uniform().matrix();
  require(session.value("SELECT sum(cardinality(distances)) FROM " + call) == std::to_string(expected.size()),
          "the size of the matrix");
  const auto rows = session.run(
      fmt::format("SELECT id, array_to_string(distances, ' ') FROM {} WHERE id % {} = 0", call, kMatrixSampleStride));
  const std::uint32_t count = uniform().vectors().size();
  require(rows.size() == count / kMatrixSampleStride, "the rows of the matrix");
  for (const auto& row : rows) {
    std::istringstream text(row[1]);
    std::uint64_t place = slices::triangle_start(std::stoul(row[0]), count);
    for (float distance = 0; text >> distance;) require(distance == expected.at(place++), "the matrix");
    require(place == slices::triangle_start(std::stoul(row[0]) + 1, count), "the length of a row");
  }
}

struct Query {
  std::string name;
  int repetitions;
  Workload* workload;
  std::string function;
  slices::Slicing slicing = kSlicing;
  std::string more_arguments;
  std::string summary;
  std::function<void(Session&, const std::string& call)> check;
};

void add_query_case(const Query& query) {
  const std::string call = fmt::format("minima.{}('TABLE {}', {}, {}{})", query.function, query.workload->name(),
                                       query.slicing.size_bytes, query.slicing.shift_bytes, query.more_arguments);
  const auto session = std::make_shared<Session>();
  add_case(
      {.name = query.name,
       .repetitions = query.repetitions,
       .check =
           [=] {
             load_once(*query.workload);
             query.check(*session, call);
             require(session->value("SELECT device FROM minima.last_run()") == (testing::has_gpu() ? "gpu" : "cpu"),
                     "the device that auto chose");
           },
       .measure =
           [=] {
             return time_call(*session, [&] { session->run(fmt::format("SELECT {} FROM {}", query.summary, call)); });
           }});
}

}  // namespace

void add_slice_sql_cases() {
  const int repetitions = testing::has_gpu() ? 15 : 3;
  Query query{.name = "slices/sql/neighbors",
              .repetitions = repetitions,
              .workload = &uniform(),
              .function = "slice_neighbors",
              .more_arguments = fmt::format(", k => {}", kNeighbors),
              .summary = "count(*), sum(distance)",
              .check = [](Session& session, const std::string& call) {
                require(session.matches(call) == uniform().neighbors(), "neighbors");
              }};
  add_query_case(query);

  Query pairs = query;
  pairs.name = "slices/sql/pairs";
  pairs.function = "slice_pairs";
  pairs.more_arguments = fmt::format(", max_distance => {}", kThreshold);
  pairs.check = [](Session& session, const std::string& call) {
    require(by_pair(session.matches(call)) == uniform().pairs(), "pairs");
  };
  add_query_case(pairs);

  Query matrix = query;
  matrix.name = "slices/sql/matrix";
  matrix.function = "slice_matrix";
  matrix.more_arguments = "";
  matrix.summary = "count(*), sum(cardinality(distances))";
  matrix.check = check_matrix;
  add_query_case(matrix);

  if (!testing::has_gpu()) return;
  Query overlap = query;
  overlap.name = "slices/sql/overlap_neighbors";
  overlap.repetitions = 3;
  overlap.slicing = {.size_bytes = 264, .shift_bytes = 4};
  overlap.check = [slicing = overlap.slicing](Session& session, const std::string& call) {
    check_some_neighbors(slices::Search::within({.slicing = slicing, .k = kNeighbors}, uniform().vectors().corpus()),
                         session.matches(call));
  };
  add_query_case(overlap);

  query.name = "slices/sql/large_neighbors";
  query.repetitions = 3;
  query.workload = &large();
  query.check = [](Session& session, const std::string& call) { large().check_sample(session.matches(call)); };
  add_query_case(query);
}

}  // namespace minima::bench
