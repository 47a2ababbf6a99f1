// Random questions about graphs with all that makes them awkward, and the ways of answering them.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/paths/plan.hpp"
#include "core/paths/reference.hpp"
#include "engine/thread_pool.hpp"
#include "support/jobs.hpp"
#include "support/vectors.hpp"

namespace minima::testing {

using Ids = std::vector<std::int64_t>;

enum class CostKind : std::uint8_t {
  few_whole,    // ties, and cycles that cost nothing
  sevenths,     // sums that depend on their order
  spread,       // sums that swallow their smaller term
  overflowing,  // sums that overflow
};

struct PathCase {
  paths::reference::Map stored;
  std::vector<paths::Change> changes = {};
  std::vector<paths::Length> lengths = {};
  std::vector<paths::Vertex> ranks = {};  // none unless it is contracted
  std::vector<paths::Start> starts = {};
  Ids ends = {};
  paths::Options options = {};
  bool has_exact_sums = false;

  // With the changes made.
  [[nodiscard]] paths::reference::Map map() const;
  [[nodiscard]] Ids start_ids() const;
  void ask_all(const Ids& start_ids, Ids end_ids);
};

double any_cost(Random& random, CostKind kind);

// These work inside a property.
struct CaseLimits {
  std::uint32_t vertices = 60;
  std::uint32_t edges_per_vertex = 3;
  std::uint32_t longest_restriction = 4;
  std::optional<CostKind> kind = std::nullopt;
  bool favours_turns = false;  // and points
};
PathCase any_case(paths::Goal goal, const CaseLimits& limits = {});
std::vector<paths::Change> any_changes(const PathCase& known, Random& random, CostKind kind);

// Equal, or if `loosely` within the promise for contracted graphs.
bool is_same_cost(double found, double expected, bool loosely);

// Whether the steps are moves of the map from the start to the end, which add up.
bool is_walk(const paths::reference::Map& map, std::span<const paths::PathRecord> steps);
// Cuts them where a path begins.
std::vector<std::span<const paths::PathRecord>> paths_in(std::span<const paths::PathRecord> steps);

// Leaves its problem in the context.
void prepare_case(const PathCase& asked, Context& context);

// Its parameter is cpu_thread, cpu_threads, gpu_blocks or gpu_whole.
class Paths : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  // With `vary`, inside a property, the batches and the GPU's tuning are random too.
  template <class Record>
  static std::vector<Record> solve(const PathCase& asked, const std::string& way, bool vary) {
    engine::PooledWorkers workers(way == "cpu_thread" ? 1 : 0);
    Context context{.workers = &workers};
    prepare_case(asked, context);
    return drain<Record>(*start(context, way, vary), batch_records(vary));
  }

  template <class Record>
  static std::vector<Record> solve(const PathCase& asked) {
    return solve<Record>(asked, GetParam(), true);
  }

  template <class Record>
  static std::vector<Record> solve_by(const PathCase& asked, paths::Method method) {
    Workers workers;
    Context context{.workers = &workers};
    prepare_case(asked, context);
    return drain<Record>(*start_by(context, method), 30'000);
  }

 private:
  static std::unique_ptr<Job> start(const Context& context, const std::string& way, bool vary);
  static std::unique_ptr<Job> start_searches(const Context& context, const std::string& way, bool vary);
  static std::unique_ptr<Job> start_by(const Context& context, paths::Method method);
  static std::size_t batch_records(bool vary);
};

}  // namespace minima::testing
