#include "core/paths/network/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/residents.hpp"

namespace minima::paths {
namespace {

// For an uncached graph with fewer starts times edges than this, measuring its depth for the GPU's estimate would cost
// more than the GPU could save.
constexpr std::uint64_t kEdgeVisitsForGpu = 1 << 20;

// Data of a graph that is built when a call first needs it.
template <class T>
class Supplement final : public Resident {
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

// A network, with a cache of its own for its weights. So a stream of calls with ever new changes evicts no other graph,
// and the weights are evicted together with their graph.
class PreparedGraph final : public Resident {
 public:
  // Until it is built, it holds the input of the call that brought its edges.
  PreparedGraph(const Question& question, std::shared_ptr<const void> input_owner, bool may_take_gpu)
      : Resident(Device::cpu),
        source_(source_of(question)),
        may_take_gpu_(may_take_gpu),
        input_owner_(std::move(input_owner)) {
    set_size(source_.edges.size_bytes());
  }

  [[nodiscard]] const Network& network() const { return network_; }

  // `cache` is the one that holds this graph, or null.
  Steps find_supplements(const Question& question, Workers& workers, Residents* cache, Graph& graph) {
    const bool directed = question.options.directed;
    const auto unchanged = supplements_.find_or_add<Supplement<Weights>>(
        directed ? "directed" : "undirected", Residents::Keeping::while_room,
        [this](Workers& lent, Weights& weights) { return weigh(network_, lent, weights); },
        Weights{.directed = directed});
    co_await finish_supplement(unchanged, workers, cache, graph.weights);
    if (question.changes.empty() && question.points.empty() && question.options.goal != Goal::edge_stretches) co_return;

    const auto edges = supplements_.find_or_add<Supplement<EdgeIndex>>(
        "edges", Residents::Keeping::while_room,
        [this](Workers& /*lent*/, EdgeIndex& index) { return index.build(network_.roads); });
    co_await finish_supplement(edges, workers, cache, graph.edges);
    if (question.changes.empty()) co_return;

    const auto changed = find_changed(question, graph);
    co_await finish_supplement(changed, workers, cache, graph.weights);
    const std::scoped_lock lock(mutex_);
    recent_.at(directed ? 1 : 0) = graph.weights;
  }

 private:
  static GraphView source_of(const Question& question) {
    if (!question.graph) throw Error(Failure::not_resident, "the graph is not in the cache");
    return *question.graph;
  }

  Steps build(Workers& /*workers*/) override {
    for (Steps steps = prepare_network(source_, network_); steps.advance();) {
      set_size(source_.edges.size_bytes() + network_.size_bytes());
      co_await next_step();
    }
    if (may_take_gpu_) co_await measure_depth(network_);
    input_owner_.reset();
    set_size(network_.size_bytes());
  }

  // The key is a hash, so the changes themselves are compared too.
  std::shared_ptr<Supplement<Weights>> find_changed(const Question& question, const Graph& unchanged) {
    const bool directed = question.options.directed;
    const Bytes bytes = bytes_of(question.changes);
    const std::string key =
        fmt::format("changes {} {}", directed,
                    std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    const auto has_them = [&](const auto& supplement) {
      return supplement && std::ranges::equal(supplement->value().changes, question.changes);
    };
    if (auto found = supplements_.find<Supplement<Weights>>(key); has_them(found)) return found;

    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Weights> recent = recent_.at(directed ? 1 : 0).lock();
    lock.unlock();
    auto made = std::make_shared<Supplement<Weights>>(
        [this, unchanged, recent](Workers& lent, Weights& weights) {
          return reweigh(network_, *unchanged.edges, *unchanged.weights, recent.get(), lent, weights);
        },
        Weights{.directed = directed, .changes = {question.changes.begin(), question.changes.end()}});
    auto kept = std::static_pointer_cast<Supplement<Weights>>(supplements_.add(key, Residents::Keeping::cached, made));
    return kept == made || has_them(kept) ? kept : made;
  }

  // Builds the supplement if it is not built yet, and points `value` at it. Its size is counted after every step, since
  // a cancel or an error leaves the unfinished supplement in the cache.
  template <class T>
  Steps finish_supplement(std::shared_ptr<Supplement<T>> supplement, Workers& workers, Residents* cache,
                          std::shared_ptr<const T>& value) {
    if (!supplement->is_built()) {
      count_supplements(cache);
      while (supplement->build_more(workers)) {
        count_supplements(cache);
        co_await next_step();
      }
      count_supplements(cache);
    }
    value = {supplement, &supplement->value()};
  }

  // Updates the graph's size in the cache. Weights with changes may take twice as much memory as the rest of the graph,
  // but never so much that the graph would no longer fit the cache.
  void count_supplements(Residents* cache) {
    if (cache == nullptr) return;
    std::uint64_t lasting_bytes = network_.size_bytes();
    for (const char* const key : {"directed", "undirected", "edges"}) {
      for (const auto& supplement : supplements_.list(key)) lasting_bytes += supplement->size_bytes();
    }
    const std::uint64_t capacity = cache->cache_capacity();
    supplements_.set_cache_capacity(std::min(2 * lasting_bytes, capacity - std::min(lasting_bytes, capacity)));
    set_size(lasting_bytes + supplements_.cached_bytes());
    cache->trim_cache();
  }

  GraphView source_;
  bool may_take_gpu_;
  std::shared_ptr<const void> input_owner_;
  Network network_;
  Residents supplements_;
  std::mutex mutex_;
  std::array<std::weak_ptr<const Weights>, 2> recent_;  // the last used weights with changes, by `directed`
};

}  // namespace

Arc Graph::best_arc(State tail, State head) const {
  const auto [arcs, costs] = along(Direction::forward);
  const Range parallel = arcs->between(tail, head);
  const auto rank = [&, all = costs](Arc arc) { return std::pair(all->at(tail, arc), network->roads.edge_id(arc)); };
  Arc best = parallel.begin;
  for (Arc arc = parallel.begin + 1; arc < parallel.end; ++arc) {
    if (rank(arc) < rank(best)) best = arc;
  }
  return best;
}

// An arc costs a road plus a penalty, so at most twice `largest`, and a path has fewer arcs than there are states. The
// sum thus stays below 2^53, up to which a double holds every whole number.
bool Graph::has_exact_sums() const {
  return weights->summary.are_whole && weights->summary.largest * (network->state_count() + 2.0) < 0x1p52;
}

// Each addition is off by at most 2^-53 of its result. A bound from a backward search can be off by that much for each
// arc of four sums: the forward and the backward sum, along the best path and along the path that gave the bound.
double Graph::rounding() const {
  const double terms = network->state_count() + 4.0;
  return weights->summary.largest * terms > 0x1p1000 ? kInfinity : 8 * terms * 0x1p-53;
}

std::string resident_key(const Digest& digest) { return "graph " + std::string(digest.begin(), digest.end()); }

Steps find_or_prepare_graph(const Question& question, Context& context, Graph& graph) {
  const Options& options = question.options;
  Residents* const cache = options.digest ? context.residents : nullptr;
  std::shared_ptr<PreparedGraph> prepared;
  if (options.digest && cache != nullptr) {
    prepared = cache->find_or_add<PreparedGraph>(resident_key(*options.digest), Residents::Keeping::cached, question,
                                                 context.input_owner, true);
  } else {
    prepared = std::make_shared<PreparedGraph>(question, nullptr,
                                               question.starts.size() * options.edge_count >= kEdgeVisitsForGpu);
  }
  context.cached = prepared->is_built();
  // A cancel leaves the unfinished graph in the cache with its input, so the cache is trimmed after every step.
  for (bool is_built = context.cached; !is_built;) {
    is_built = !prepared->build_more(*context.workers);
    if (cache != nullptr) cache->trim_cache();
    if (!is_built) co_await next_step();
  }
  co_await prepared->find_supplements(question, *context.workers, cache, graph);
  graph.network = {prepared, &prepared->network()};
}

}  // namespace minima::paths
