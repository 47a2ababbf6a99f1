#include "core/paths/problem.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/residents.hpp"
#include "core/steps.hpp"

namespace minima::paths {
namespace {

// With fewer, a GPU cannot save what it costs to find out whether it would.
constexpr std::uint64_t kEdgeVisitsForGpu = 1 << 20;
constexpr std::size_t kLookupsPerStep = 1 << 15;

// Until it is built, it holds the input of the call that brought its edges.
class PreparedGraph final : public Resident {
 public:
  PreparedGraph(const Question& question, std::shared_ptr<const void> input_owner, bool may_take_gpu)
      : Resident(Device::cpu),
        edges_(edges_in(question)),
        directed_(question.options.directed),
        may_take_gpu_(may_take_gpu),
        input_owner_(std::move(input_owner)) {
    set_size(question.options.edge_count * sizeof(Edge));
  }

  [[nodiscard]] const Graph& graph() const { return graph_; }

 private:
  static EdgeView edges_in(const Question& question) {
    if (!question.graph) throw Error(Failure::not_resident, "the graph is not in the cache");
    return *question.graph;
  }

  Steps build(Workers& /*workers*/) override {
    co_await prepare_graph(edges_, directed_, graph_);
    if (may_take_gpu_) co_await measure_depth(graph_);
    input_owner_.reset();
    set_size(graph_.size_bytes());
  }

  EdgeView edges_;
  bool directed_;
  bool may_take_gpu_;
  std::shared_ptr<const void> input_owner_;
  Graph graph_;
};

Steps find_or_prepare_graph(const Question& question, Context& context, std::shared_ptr<const Graph>& found) {
  const Options& options = question.options;
  const bool is_kept = options.digest && context.residents != nullptr;
  std::shared_ptr<PreparedGraph> graph;
  if (options.digest && context.residents != nullptr) {
    graph =
        context.residents->find_or_add<PreparedGraph>(resident_key(*options.digest, options.directed, Device::cpu),
                                                      Residents::Keeping::cached, question, context.input_owner, true);
  } else {
    graph = std::make_shared<PreparedGraph>(question, nullptr,
                                            question.starts.size() * options.edge_count >= kEdgeVisitsForGpu);
  }
  context.cached = graph->is_built();
  // Also before it is built, since a cancel leaves it there with its input.
  if (is_kept && !context.cached) context.residents->trim_cache();
  co_await graph->finish(*context.workers);
  if (is_kept && !context.cached) context.residents->trim_cache();
  found = std::shared_ptr<const Graph>(graph, &graph->graph());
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

std::string resident_key(const Digest& digest, bool directed, Device device) {
  return std::string(device == Device::gpu ? "graph on the GPU " : "graph ") +
         (directed ? "directed " : "undirected ") + std::string(digest.begin(), digest.end());
}

Steps prepare_problem(Input input, Context& context) {
  const Question question = Question::read(input);
  const auto problem = std::make_shared<Problem>();
  problem->options = question.options;
  co_await find_or_prepare_graph(question, context, problem->graph);
  co_await list_searches(question, *problem);
  context.prepared = problem;
}

}  // namespace minima::paths
