// The goal lengths, without a hierarchy: Dijkstra's algorithm by length, over the tight arcs of a search by cost.
#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "core/paths/answers/lister.hpp"
#include "core/stepwise.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {
namespace {

class LengthLister final : public Lister {
 public:
  LengthLister(const Problem& problem, std::unique_ptr<Router> router)
      : problem_(&problem), router_(std::move(router)), lengths_(problem.state_count()) {}

  Steps list(std::size_t search, Records& out) override {
    const Search own = problem_->searches[search];
    co_await router_->find_labels(search, labels_);
    co_await grow_in_steps(row_, 2 * std::size_t{own.ends.size()});
    const std::span<double> costs = std::span(row_).first(own.ends.size());
    const std::span<double> lengths = std::span(row_).last(own.ends.size());
    const AccessLists ends = problem_->ends.lists(own.ends);
    double farthest = 0;
    co_await in_steps(costs.size(), [&](std::size_t i) {
      costs[i] = best_access(labels_, ends[i]).cost;
      if (costs[i] < kInfinity) farthest = std::max(farthest, costs[i]);
    });
    co_await measure_from(own.starts.begin, farthest);
    co_await in_steps(costs.size(), [&](std::size_t i) {
      const Spot spot = problem_->ends.spot(own.ends.begin + static_cast<std::uint32_t>(i));
      lengths[i] = kInfinity;
      for (const Access& access : ends[i]) {
        if (cost_of(labels_[access.state]) + access.cost == costs[i])
          lengths[i] = std::min(lengths[i], cost_of(lengths_.view()[access.state]) + spot.length_to(access));
      }
    });
    problem_->take_direct_ways(own.starts.begin, own.ends, costs, lengths);
    append(out, std::span<const double>(row_));
  }

 private:
  void offer(State state, double length) {
    Label& known = lengths_.view()[state];
    if (label_of(length) <= known) return;
    if (known == kUnreached) reached_.push_back(state);
    known = label_of(length);
    queue_.emplace(length, state);
  }

  // The labels of states that cost more than `farthest` need not be final.
  Steps measure_from(std::uint32_t start, double farthest) {
    co_await in_steps(reached_.size(), [this](std::size_t i) { lengths_.view()[reached_[i]] = kUnreached; });
    reached_.clear();
    for (const Access& seed : problem_->starts.accesses(start)) {
      if (seed.cost == cost_of(labels_[seed.state])) offer(seed.state, problem_->starts.spot(start).length_to(seed));
    }
    const Digraph graph = problem_->graph.along(Direction::forward);
    for (std::size_t work = 0; !queue_.empty();) {
      const auto [length, tail] = queue_.top();
      queue_.pop();
      if (label_of(length) != lengths_.view()[tail]) continue;
      const std::span<const State> heads = graph.arcs->heads_from(tail);
      const std::span<const double> costs = graph.costs->row(tail);
      for (std::size_t i = 0; i < heads.size(); ++i) {
        const double through = cost_of(labels_[tail]) + costs[i];
        if (through <= farthest && through == cost_of(labels_[heads[i]]))
          offer(heads[i], length + problem_->graph.lengths->arcs.forward.row(tail)[i]);
        if (++work % kItemsPerStep == 0) co_await next_step();
      }
    }
  }

  using Queued = std::pair<double, State>;

  const Problem* problem_;
  std::unique_ptr<Router> router_;
  std::span<const Label> labels_;
  ZeroedArray<Label> lengths_;
  std::vector<State> reached_;
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
  std::vector<double> row_;
};

}  // namespace

std::unique_ptr<Lister> make_length_lister(const Problem& problem, std::unique_ptr<Router> router) {
  return std::make_unique<LengthLister>(problem, std::move(router));
}

}  // namespace minima::paths
