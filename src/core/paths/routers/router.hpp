// The interface between the methods that find shortest paths and the code that turns them into records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/paths/label.hpp"
#include "core/paths/problem.hpp"
#include "core/steps.hpp"

namespace minima::paths {

// A route as a sequence of states, from an access of the start to an access of the end.
struct Route {
  double cost = kInfinity;
  std::vector<State> states;  // none if there is no route
};

// Runs a problem's searches on one thread, one after another. It knows places only by their accesses.
class Router : public Immovable {
 public:
  // The cost of each of the search's ends.
  virtual Steps find_costs(std::size_t search, std::span<double> costs) = 0;

  // Call begin_routes() once for a search, and then find_route() for any of that search's ends.
  virtual Steps begin_routes(std::size_t search) = 0;
  virtual Steps find_route(std::size_t search, std::uint32_t end, Route& route) = 0;

  // Gives the labels of all states within max_cost, with the same bits as Dijkstra's algorithm. For a search with ends,
  // they need to be final only up to the cost of the most expensive end. They are valid until the next call.
  virtual Steps find_labels(std::size_t search, std::span<const Label>& labels) = 0;
};

// One method's run on a problem. It does the work that all threads share, and makes a Router for each thread.
class Routing : public Immovable {
 public:
  // Does the shared work for some more searches, and raises `ready`, the number of searches that a router may take. It
  // is called only when all those that were ready have finished.
  virtual Steps prepare(std::size_t& ready) = 0;
  [[nodiscard]] virtual std::unique_ptr<Router> make_router() const = 0;
};

// For routers that share nothing but the problem.
template <class OwnRouter>
class SeparateRouting final : public Routing {
 public:
  explicit SeparateRouting(const Problem& problem) : problem_(&problem) {}

  Steps prepare(std::size_t& ready) override {
    ready = problem_->searches.size();
    return {};
  }
  [[nodiscard]] std::unique_ptr<Router> make_router() const override { return std::make_unique<OwnRouter>(*problem_); }

 private:
  const Problem* problem_;
};

}  // namespace minima::paths
