// The *base graph* of an index of roads: a network of the rows that one snapshot saw. Each row that it did not see has
// a *vacant* edge, closed both ways, so that older and newer snapshots can be served too. A row whose costs were
// updated takes over the edge of its earlier version. Only a road that the graph has no edge for needs a new one.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/paths/network/prepared.hpp"
#include "engine/roads/difference.hpp"

namespace minima::engine {

class BaseGraph final : public Resident {
 public:
  // `prefix` starts the keys of all that is kept for its index.
  BaseGraph(Snapshot snapshot, const std::string& prefix, Residents& residents);
  ~BaseGraph() override { residents_->erase_all(device_key_); }

  // Later ones have greater serials.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  // Once it is built: fills `graph` with the snapshot's rows and the question's changes. It leaves `graph` as it is if
  // the snapshot is better served by a new base graph.
  Steps find_graph(const Snapshot& snapshot, const paths::Question& question, Workers& workers, paths::Graph& graph);
  // Returns true to one caller alone, who then replaces it.
  bool retire() { return !is_retired_.exchange(true); }

  // What a contraction needs. `edges` is null once there has been one.
  struct Plain {
    std::shared_ptr<const paths::EdgeList> edges;
    std::shared_ptr<paths::PreparedGraph> graph;
  };
  [[nodiscard]] Plain plain() const;
  // Takes the same graph with a hierarchy, or null if it is to stay plain.
  void end_contraction(std::shared_ptr<paths::PreparedGraph> contracted);

 private:
  Steps build(Workers& workers) override;
  Steps list_edges(paths::EdgeList& list);
  std::shared_ptr<Difference> difference_for(const Snapshot& snapshot);
  [[nodiscard]] bool is_outdated(const Snapshot& snapshot) const;
  void count_size();

  std::uint64_t serial_;
  index::Identity identity_;
  std::uint64_t log_end_;
  Residents* residents_;
  std::string device_key_;
  Snapshot snapshot_;  // until it is built
  std::vector<std::uint64_t> positions_;
  std::atomic<bool> is_retired_ = false;

  mutable std::mutex mutex_;  // guards the rest
  Plain current_;
  std::deque<std::shared_ptr<Difference>> differences_;  // the last used first
  std::uint64_t overlays_ = 0;
  std::uint64_t counted_overlays_ = 0;
  std::uint64_t differing_rows_ = 0;  // of those
};

}  // namespace minima::engine
