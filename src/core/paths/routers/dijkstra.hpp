#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/paths/label.hpp"
#include "core/paths/network/arcs.hpp"
#include "core/paths/places.hpp"
#include "core/steps.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// What a search backward from an end has found: a lower bound, up to rounding, on the cost from each state to it.
struct Guide {
  std::span<const Label> labels;
  double radius = 0;  // the labels below it are final

  [[nodiscard]] double from(State state) const { return std::min(cost_of(labels[state]), radius); }
};

// One thread's searches, one after another. Each costs time for the states it reaches, not for the whole graph.
class Dijkstra {
 public:
  struct Task {
    Digraph graph{};
    std::span<const Access> seeds;
    std::optional<AccessLists> targets = std::nullopt;  // with them it ends once they have their costs
    double max_cost = kInfinity;
    const Guide* guide = nullptr;  // with one, max_cost also bounds a state's cost plus the guide's
  };

  explicit Dijkstra(std::uint32_t state_count);

  void start(const Task& task);
  // Goes over about this many arcs, and tells whether there is more to do. When there is not, every state that costs
  // no more than the dearest target has its final label.
  bool advance(std::uint64_t arcs);
  Steps run(Task task);

  [[nodiscard]] std::span<const Label> labels() const { return labels_.view(); }
  [[nodiscard]] std::size_t settled_count() const { return settled_.size(); }
  // For a search that has ended and had no max_cost.
  [[nodiscard]] Guide as_guide() const { return {.labels = labels(), .radius = cost_of(heap_labels_.front())}; }

 private:
  // Arcs from a state of this cost.
  struct Row {
    std::span<const State> heads;
    const double* costs;
    double cost;
  };

  void push(Label label, State state);
  void pop();
  template <bool IsGuided>
  void relax(const Row& row);
  void relax_some_of_long_row(std::uint64_t arcs);
  bool close_targets(double cost);

  ZeroedArray<Label> labels_;
  Task task_;
  std::size_t next_target_ = 0;
  std::vector<State> settled_;
  Row long_row_{};  // what is left of one that takes several steps

  // A 4-ary heap with the cheapest on top; see the .cpp file.
  std::vector<Label> heap_labels_;
  std::vector<State> heap_states_;
  std::size_t heap_size_ = 0;
};

}  // namespace minima::paths
