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

// The result of a backward search from an end. It gives a lower bound, up to rounding, on the cost from each state to
// that end.
struct Guide {
  std::span<const Label> labels;
  double radius = 0;  // labels with a cost below this are final

  [[nodiscard]] double from(State state) const { return std::min(cost_of(labels[state]), radius); }
};

// Dijkstra's algorithm, for one thread's searches, one after another. Each search takes time only for the states that
// it reaches, not for the whole graph.
class Dijkstra {
 public:
  struct Task {
    Digraph graph{};
    std::span<const Access> seeds;
    std::optional<AccessLists> targets = std::nullopt;  // if given, the search ends once their costs are final
    double max_cost = kInfinity;
    const Guide* guide = nullptr;  // if given, skips a state whose cost plus the guide's bound is over max_cost
  };

  explicit Dijkstra(std::uint32_t state_count);

  void start(const Task& task);
  // Relaxes about this many arcs, and returns whether there is more to do. Once it returns false, every state that
  // costs no more than the most expensive target has its final label.
  bool advance(std::uint64_t arcs);
  Steps run(Task task);

  [[nodiscard]] std::span<const Label> labels() const { return labels_.view(); }
  [[nodiscard]] std::size_t settled_count() const { return settled_.size(); }
  // Valid only for a search that has ended and had no max_cost.
  [[nodiscard]] Guide as_guide() const { return {.labels = labels(), .radius = cost_of(heap_labels_.front())}; }

 private:
  // The arcs that leave a state, and that state's cost.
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
  Row long_row_{};  // the arcs still to relax of a row that is too long for one step

  // A 4-ary heap with the cheapest on top; see the .cpp file.
  std::vector<Label> heap_labels_;
  std::vector<State> heap_states_;
  std::size_t heap_size_ = 0;
};

}  // namespace minima::paths
