#pragma once

#include <optional>

#include "core/paths/routers/dijkstra.hpp"
#include "core/paths/routers/router.hpp"
#include "core/paths/routers/tree.hpp"

namespace minima::paths {

// Derives costs and routes from the labels of a forward search. A subclass supplies the labels, through find_labels().
class LabelRouter : public Router {
 public:
  explicit LabelRouter(const Problem& problem) : problem_(&problem) {}

  Steps find_costs(std::size_t search, std::span<double> costs) override;
  Steps begin_routes(std::size_t search) override;
  Steps find_route(std::size_t search, std::uint32_t end, Route& route) override;

 protected:
  [[nodiscard]] const Problem& problem() const { return *problem_; }
  // Finds the predecessors on the shortest paths to the search's ends, which find_route() then follows.
  Steps grow_tree(std::span<const Label> labels, Search search);

 private:
  const Problem* problem_;
  std::span<const Label> labels_;
  std::optional<Tree> tree_;
};

class DijkstraRouter : public LabelRouter {
 public:
  explicit DijkstraRouter(const Problem& problem) : LabelRouter(problem), dijkstra_(problem.state_count()) {}

  Steps find_labels(std::size_t search, std::span<const Label>& labels) override;

 protected:
  Dijkstra& dijkstra() { return dijkstra_; }

 private:
  Dijkstra dijkstra_;
};

Dijkstra::Task task_of(const Problem& problem, const Search& search);

}  // namespace minima::paths
