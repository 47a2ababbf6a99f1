#include "engine/roads/base_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace minima::engine {
namespace {

constexpr std::size_t kKeptDifferences = 8;
constexpr std::size_t kRowsPerSpareEdge = 8;
// A new base graph and its hierarchy take about as long as finding this many differing rows for each edge. So it is
// made once the differences have taken that long, and neither of the two can cost much more than the other.
constexpr std::uint64_t kDifferingRowsPerEdge = 8;
constexpr std::uint64_t kDifferingRowsAlwaysAllowed = 10'000;

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

BaseGraph::BaseGraph(Snapshot snapshot, const std::string& prefix, Residents& residents)
    : Resident(Device::cpu),
      serial_(next_serial()),
      identity_(snapshot.version->identity),
      log_end_(snapshot.version->log_end),
      residents_(&residents),
      device_key_(fmt::format("{}device {} ", prefix, serial_)),
      snapshot_(std::move(snapshot)) {}

// A bad row is no error here, since the calls that share this build may not see it.
Steps BaseGraph::list_edges(paths::EdgeList& list) {
  const std::size_t count = snapshot_.row_count();
  paths::GraphBuilder builder;
  builder.reserve(count);
  positions_.reserve(count);
  std::vector<EdgeKey> unseen;
  co_await snapshot_.for_each_row([&](const index::Row& row, bool is_visible, const auto& read) {
    const paths::LoggedEdge edge = read();
    if (!edge.is_usable()) return;
    if (is_visible) {
      builder.add_even_if_closed(edge.row);
      positions_.push_back(row.position);
    } else {
      make_room_if_long(unseen, count);
      unseen.push_back(key_of(edge.row));
    }
  });

  co_await sort_in_steps(unseen);
  std::vector<bool> has_edge(unseen.size());
  const auto note_edge = [&](const index::Row& /*row*/, bool is_visible, const auto& read) {
    const paths::LoggedEdge edge = read();
    if (!is_visible || !edge.is_usable()) return;
    const auto same = std::ranges::lower_bound(unseen, key_of(edge.row));
    if (same != unseen.end() && *same == key_of(edge.row))
      has_edge[static_cast<std::size_t>(same - unseen.begin())] = true;
  };
  if (!unseen.empty()) co_await snapshot_.for_each_row(note_edge);
  co_await in_steps(unseen.size(), [&](std::size_t i) {
    const auto [id, source, target] = unseen[i];
    if (!has_edge[i] && (i == 0 || unseen[i] != unseen[i - 1]))
      builder.add_even_if_closed({.id = id, .source = source, .target = target});
  });
  co_await builder.finish(list);
}

Steps BaseGraph::build(Workers& workers) {
  const auto list = std::make_shared<paths::EdgeList>();
  co_await list_edges(*list);
  snapshot_ = {};
  const auto graph = std::make_shared<paths::PreparedGraph>(list->view(), nullptr, true, nullptr);
  co_await graph->finish(workers);
  const std::scoped_lock lock(mutex_);
  current_ = {.edges = list, .graph = graph};
  count_size();
}

BaseGraph::Plain BaseGraph::plain() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

// The two graphs number their edges alike, so the overlays serve both.
void BaseGraph::end_contraction(std::shared_ptr<paths::PreparedGraph> contracted) {
  const Plain freed_after_the_lock = plain();
  const std::scoped_lock lock(mutex_);
  current_.edges.reset();
  if (contracted) current_.graph = std::move(contracted);
  count_size();
}

std::shared_ptr<Difference> BaseGraph::difference_for(const Snapshot& snapshot) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(differences_, [&](const auto& own) { return !own->has_failed() && own->serves(snapshot); });
  if (found != differences_.end()) {
    std::rotate(differences_.begin(), found, found + 1);
  } else {
    differences_.push_front(std::make_shared<Difference>(snapshot, current_.graph, positions_, ++overlays_));
    if (differences_.size() > kKeptDifferences) differences_.pop_back();
  }
  return differences_.front();
}

// Once VACUUM has removed rows, their edges only take memory. And a few of them may be why the graph has no hierarchy.
bool BaseGraph::is_outdated(const Snapshot& snapshot) const {
  if (snapshot.version->identity != identity_) return true;
  const auto [to_contract, graph] = plain();
  const std::size_t rows = snapshot.row_count();
  const std::size_t spare = to_contract || graph->network().hierarchy ? rows / kRowsPerSpareEdge : 0;
  return snapshot.version->log_end > log_end_ && graph->network().roads.edge_ids.size() > rows + spare;
}

Steps BaseGraph::find_graph(const Snapshot& snapshot, const paths::Question& question, Workers& workers,
                            paths::Graph& graph) {
  if (is_outdated(snapshot)) co_return;
  const std::shared_ptr<Difference> difference = difference_for(snapshot);
  co_await difference->finish(workers);
  if (!difference->fits()) co_return;
  const std::shared_ptr<paths::PreparedGraph> prepared = plain().graph;
  {
    const std::scoped_lock lock(mutex_);
    if (difference->overlay().serial > counted_overlays_) {
      const std::uint64_t edges = prepared->network().roads.edge_ids.size();
      if (differing_rows_ > (kDifferingRowsPerEdge * edges) + kDifferingRowsAlwaysAllowed) co_return;
      counted_overlays_ = difference->overlay().serial;
      differing_rows_ += difference->differing_rows();
    }
  }
  graph.network = {prepared, &prepared->network()};
  graph.overlay = {difference, &difference->overlay()};
  graph.resident_key = device_key_;
  co_await prepared->find_weights(question, workers, graph);
  const std::scoped_lock lock(mutex_);
  count_size();
}

void BaseGraph::count_size() {
  std::uint64_t bytes = held_bytes(positions_) + current_.graph->size_bytes();
  if (current_.edges) bytes += held_bytes(current_.edges->vertex_ids, current_.edges->edges);
  for (const auto& difference : differences_) bytes += difference->size_bytes();
  set_size(bytes);
}

}  // namespace minima::engine
