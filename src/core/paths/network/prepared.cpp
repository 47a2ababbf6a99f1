#include "core/paths/network/prepared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "core/budget.hpp"
#include "core/error.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// For an uncached graph with fewer starts times edges than this, measuring its depth for the GPU's estimate would cost
// more than the GPU could save.
constexpr std::uint64_t kEdgeVisitsForGpu = 1 << 20;

std::span<const Override> overrides_under(const Graph& graph) {
  return graph.overlay ? graph.overlay->overrides : std::span<const Override>();
}

template <class T>
std::size_t hash_of(std::span<const T> items) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

// Lists the overrides of the graph's overlay, with the changes on top.
Steps list_overrides(const Graph& graph, std::span<const Change> changes, std::vector<Override>& all) {
  std::span<const Override> under = overrides_under(graph);
  all.reserve(under.size() + changes.size());
  std::span<const EdgeIndex::Entry> found;
  co_await in_weighed_steps(changes.size(), [&](std::size_t i) {
    const Change& change = changes[i];
    found = graph.edges->find(change.id, found);
    if (graph.present(found).empty()) {
      throw Error(Failure::bad_data, fmt::format("changes names edge {}, which is not in the graph", change.id),
                  kUnknownEdgeHint);
    }
    for (const EdgeIndex::Entry& edge : graph.present(found)) {
      const std::uint32_t entry = graph.edges->number_of(edge);
      for (; !under.empty() && under.front().entry <= entry; under = under.subspan(1)) {
        if (under.front().entry < entry) all.push_back(under.front());
      }
      BothWays<double> costs{arc_cost(change.cost), arc_cost(change.reverse_cost)};
      if (change.reverse_cost == kWhereOpen) {
        costs = graph.own_costs(edge);
        for (const Direction way : kDirections) costs[way] = costs[way] < kInfinity ? arc_cost(change.cost) : kInfinity;
      }
      all.push_back({.entry = entry, .costs = costs});
    }
    return 32 * found.size();
  });
  co_await in_steps(under.size(), [&](std::size_t i) { all.push_back(under[i]); });
}

Steps weigh_changed(Graph unchanged, std::shared_ptr<const Weights> recent, Workers& workers, Weights& weights) {
  co_await list_overrides(unchanged, weights.changes, weights.overrides);
  co_await reweigh(*unchanged.network, *unchanged.edges, *unchanged.weights, recent.get(), workers, weights);
  if (unchanged.overlay) weights.triangles = unchanged.weights->triangles;
}

}  // namespace

// Data of a graph that is built when a call first needs it.
template <class T>
class PreparedGraph::Supplement final : public Resident {
 public:
  using Fill = std::function<Steps(Workers&, T&)>;

  explicit Supplement(Fill fill, T begun = {})
      : Resident(Device::cpu), fill_(std::move(fill)), value_(std::move(begun)) {
    set_size(value_.size_bytes());
  }

  [[nodiscard]] const T& value() const { return value_; }

 private:
  Steps build(Workers& workers) override {
    for (Steps steps = fill_(workers, value_); steps.advance();) {
      set_size(value_.size_bytes());
      co_await next_step();
    }
    fill_ = nullptr;
    set_size(value_.size_bytes());
  }

  Fill fill_;
  T value_;
};

PreparedGraph::PreparedGraph(const GraphView& source, std::shared_ptr<const void> owner, bool may_take_gpu,
                             Residents* cache)
    : Resident(Device::cpu), source_(source), owner_(std::move(owner)), may_take_gpu_(may_take_gpu), cache_(cache) {
  set_size(source_.edges.size_bytes());
}

Steps PreparedGraph::build(Workers& /*workers*/) {
  for (Steps steps = prepare_network(source_, network_); steps.advance();) {
    set_size(source_.edges.size_bytes() + network_.size_bytes());
    co_await next_step();
  }
  if (may_take_gpu_) co_await measure_depth(network_);
  owner_.reset();
  set_size(network_.size_bytes());
}

Steps PreparedGraph::find_edges(Workers& workers, std::shared_ptr<const EdgeIndex>& edges) {
  const auto fill = [this](Workers& /*lent*/, EdgeIndex& index) { return index.build(network_.roads); };
  return finish_supplement(
      supplements_.find_or_add<Supplement<EdgeIndex>>("edges", Residents::Keeping::while_room, fill), workers, edges);
}

Steps PreparedGraph::find_weights(const Question& question, Workers& workers, Graph& graph) {
  const bool directed = question.options.directed;
  const auto unchanged = supplements_.find_or_add<Supplement<Weights>>(
      directed ? "directed" : "undirected", Residents::Keeping::while_room,
      [this](Workers& lent, Weights& weights) { return weigh(network_, lent, weights); },
      Weights{.directed = directed});
  co_await finish_supplement(unchanged, workers, graph.weights);
  const bool is_changed = !question.changes.empty() || !overrides_under(graph).empty();
  const Goal goal = question.options.goal;
  if (is_changed || !question.points.empty() || goal == Goal::edge_stretches || goal == Goal::lengths)
    co_await find_edges(workers, graph.edges);
  if (is_changed) co_await find_changed(question, workers, graph);
  if (goal == Goal::lengths) co_await find_lengths(question, workers, graph);
}

// The key has a hash, so fits(value) must tell whether what it finds is the right one.
template <class T, class Fits, class Make>
std::shared_ptr<PreparedGraph::Supplement<T>> PreparedGraph::find_or_make(const std::string& key, const Fits& fits,
                                                                          const Make& make) {
  if (auto found = supplements_.find<Supplement<T>>(key); found && fits(found->value())) return found;
  const std::shared_ptr<Supplement<T>> made = make();
  auto kept = std::static_pointer_cast<Supplement<T>>(supplements_.add(key, Residents::Keeping::cached, made));
  return kept == made || fits(kept->value()) ? kept : made;
}

// A supplement must not own its owner.
Graph PreparedGraph::for_supplement(Graph graph) const {
  graph.network = {std::shared_ptr<void>(), &network_};
  return graph;
}

Steps PreparedGraph::find_changed(const Question& question, Workers& workers, Graph& graph) {
  const bool directed = question.options.directed;
  std::weak_ptr<const Weights>& recent = recent_.at(directed ? 1 : 0);
  const auto make = [&] {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Weights> from = recent.lock();
    lock.unlock();
    return std::make_shared<Supplement<Weights>>(
        std::bind_front(weigh_changed, for_supplement(graph), from),
        Weights{.directed = directed, .changes = {question.changes.begin(), question.changes.end()}});
  };
  const std::string key =
      fmt::format("changes {} {} {}", directed, overrides_under(graph).empty() ? 0 : graph.overlay->serial,
                  hash_of(question.changes));
  const auto changed = find_or_make<Weights>(
      key, [&](const Weights& own) { return std::ranges::equal(own.changes, question.changes); }, make);
  co_await finish_supplement(changed, workers, graph.weights);
  graph.resident_key.clear();
  const std::scoped_lock lock(mutex_);
  recent = graph.weights;
}

// The weak pointer keeps the weights' address from being used again.
Steps PreparedGraph::find_lengths(const Question& question, Workers& workers, Graph& graph) {
  const auto make = [&] {
    return std::make_shared<Supplement<Lengths>>(
        std::bind_front(measure, for_supplement(graph)),
        Lengths{.given = {question.lengths.begin(), question.lengths.end()}, .weights = graph.weights});
  };
  const std::string key = fmt::format("lengths {} {}", fmt::ptr(graph.weights.get()), hash_of(question.lengths));
  const auto measured = find_or_make<Lengths>(
      key, [&](const Lengths& own) { return std::ranges::equal(own.given, question.lengths); }, make);
  co_await finish_supplement(measured, workers, graph.lengths);
}

// Builds the supplement if it is not built yet, and points `value` at it. Its size is counted after every step, since a
// cancel or an error leaves the unfinished supplement in the cache.
template <class T>
Steps PreparedGraph::finish_supplement(std::shared_ptr<Supplement<T>> supplement, Workers& workers,
                                       std::shared_ptr<const T>& value) {
  if (!supplement->is_built()) {
    count_supplements();
    while (supplement->build_more(workers)) {
      count_supplements();
      co_await next_step();
    }
    count_supplements();
  }
  value = {supplement, &supplement->value()};
}

// Updates the graph's size. Lengths and weights with overrides may take twice as much memory as the rest of the graph,
// but never so much that the graph would no longer fit its cache.
void PreparedGraph::count_supplements() {
  std::uint64_t lasting_bytes = network_.size_bytes();
  for (const char* const key : {"directed", "undirected", "edges"}) {
    for (const auto& supplement : supplements_.list(key)) lasting_bytes += supplement->size_bytes();
  }
  const std::uint64_t capacity = cache_ != nullptr ? cache_->cache_capacity() : host_budget().limit_bytes() / 2;
  supplements_.set_cache_capacity(std::min(2 * lasting_bytes, capacity - std::min(lasting_bytes, capacity)));
  set_size(lasting_bytes + supplements_.cached_bytes());
  if (cache_ != nullptr) cache_->trim_cache();
}

Steps find_or_prepare_graph(const Question& question, Context& context, Graph& graph) {
  const Options& options = question.options;
  Residents* const cache = options.digest ? context.residents : nullptr;
  std::shared_ptr<PreparedGraph> prepared;
  if (options.digest) graph.resident_key = "graph " + std::string(options.digest->begin(), options.digest->end());
  if (cache != nullptr) prepared = cache->find<PreparedGraph>(graph.resident_key);
  if (!prepared && !question.graph) throw Error(Failure::not_resident, "the graph is not in the cache");
  if (!prepared && question.graph) {
    prepared = cache != nullptr ? cache->find_or_add<PreparedGraph>(graph.resident_key, Residents::Keeping::cached,
                                                                    *question.graph, context.input_owner, true, cache)
                                : std::make_shared<PreparedGraph>(
                                      *question.graph, nullptr,
                                      question.starts.size() * options.edge_count >= kEdgeVisitsForGpu, nullptr);
  }
  context.cached = prepared->is_built();
  // A cancel leaves the unfinished graph in the cache with its input, so the cache is trimmed after every step.
  for (bool is_built = context.cached; !is_built;) {
    is_built = !prepared->build_more(*context.workers);
    if (cache != nullptr) cache->trim_cache();
    if (!is_built) co_await next_step();
  }
  graph.network = {prepared, &prepared->network()};
  co_await prepared->find_weights(question, *context.workers, graph);
  if (!graph.resident_key.empty()) context.home = prepared;
}

}  // namespace minima::paths
