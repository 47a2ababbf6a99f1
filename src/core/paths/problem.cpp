#include "core/paths/problem.hpp"

#include <utility>

#include "core/cache.hpp"
#include "core/error.hpp"
#include "core/steps.hpp"

namespace minima::paths {
namespace {

// With fewer, a GPU cannot save what it costs to find out whether it would.
constexpr std::uint64_t kEdgeVisitsForGpu = 1 << 20;
constexpr std::size_t kLookupsPerStep = 1 << 15;

Steps find_or_prepare_graph(const Question& question, Context& context, std::shared_ptr<const Graph>& found) {
  const Options& options = question.options;
  const bool cacheable = options.digest && context.cache != nullptr;
  const std::string key = options.digest ? cache_key(*options.digest, options.directed, Device::cpu) : "";
  if (cacheable) found = context.cache->find<Graph>(key);
  context.cached = found != nullptr;
  if (found) co_return;
  if (!question.graph) throw Error(Failure::not_cached, "the graph is not in the cache");

  const auto graph = std::make_shared<Graph>();
  for (Steps steps = prepare_graph(*question.graph, options.directed, *graph); steps.advance();) co_await next_step();
  if (cacheable || question.starts.size() * options.edge_count >= kEdgeVisitsForGpu) {
    for (Steps steps = measure_depth(*graph); steps.advance();) co_await next_step();
  }
  if (cacheable) context.cache->insert(key, graph, graph->size_bytes(), Device::cpu);
  found = graph;
}

Steps list_searches(const Question& question, Problem& problem) {
  std::vector<std::uint64_t> known_before(question.ends.size() + 1);
  for (std::size_t i = 0; i < question.ends.size(); ++i) {
    if (const Vertex end = problem.graph->find(question.ends[i]); end != kNoVertex) problem.targets.push_back(end);
    known_before[i + 1] = problem.targets.size();
    if ((i + 1) % kLookupsPerStep == 0) co_await next_step();
  }

  for (std::size_t i = 0; i < question.starts.size(); ++i) {
    if ((i + 1) % kLookupsPerStep == 0) co_await next_step();
    const Start& start = question.starts[i];
    const Vertex seed = problem.graph->find(start.id);
    const std::uint64_t first_target = known_before[start.first_end];
    const std::uint64_t target_count = known_before[start.first_end + start.end_count] - first_target;
    if (seed == kNoVertex || (target_count == 0 && problem.options.goal != Goal::trees)) continue;

    if (problem.options.nearest_only && !problem.searches.empty()) {
      ++problem.searches.back().seed_count;
    } else {
      problem.searches.push_back({.first_seed = static_cast<std::uint32_t>(problem.seeds.size()),
                                  .seed_count = 1,
                                  .first_target = first_target,
                                  .target_count = target_count});
    }
    problem.seeds.push_back(seed);
  }
}

}  // namespace

std::string cache_key(const Digest& digest, bool directed, Device device) {
  return std::string(device == Device::gpu ? "gpu " : "cpu ") + (directed ? "directed " : "undirected ") +
         std::string(digest.begin(), digest.end());
}

Steps prepare_problem(Input input, Context& context) {
  const Question question = Question::read(input);
  const auto problem = std::make_shared<Problem>();
  problem->options = question.options;
  for (Steps steps = find_or_prepare_graph(question, context, problem->graph); steps.advance();) co_await next_step();
  for (Steps steps = list_searches(question, *problem); steps.advance();) co_await next_step();
  context.prepared = problem;
}

}  // namespace minima::paths
