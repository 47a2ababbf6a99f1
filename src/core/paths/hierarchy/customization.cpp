// The cost of an arc of the hierarchy is the minimum over the graph's own arcs between its ends, and over its *lower
// triangles*: pairs of arcs from one lower rank to both ends. So a rank's row depends only on the rows of lower ranks.
// That holds whether all rows are computed or only those that a change affects.
#include "core/paths/hierarchy/customization.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/paths/label.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

class RowMaker {
 public:
  RowMaker(const Hierarchy& hierarchy, BothWays<Digraph> graph, const BothWays<ArcCosts>& shortcuts)
      : hierarchy_(&hierarchy),
        graph_(graph),
        shortcuts_(&shortcuts),
        by_depth_{std::vector<double>(hierarchy.height), std::vector<double>(hierarchy.height)} {}

  // Computes the costs of a rank's row, which cost() and write() then read. Returns the work that it took.
  std::size_t compute(Rank rank) {
    const Hierarchy& hierarchy = *hierarchy_;
    std::size_t work = 0;
    for (const Direction way : kDirections) {
      double* const labels = by_depth_[way].data();
      for (const Depth depth : hierarchy.heads_from(rank)) labels[depth] = kInfinity;
      const std::span<const State> heads = graph_[way].arcs->heads_from(hierarchy.states[rank]);
      const std::span<const double> costs = graph_[way].costs->row(hierarchy.states[rank]);
      for (std::size_t i = 0; i < heads.size(); ++i) {
        const Rank other = hierarchy.ranks[heads[i]];
        if (other > rank) labels[hierarchy.depths[other]] = std::min(labels[hierarchy.depths[other]], costs[i]);
      }
      work += heads.size();
    }

    const Range below = hierarchy.below(rank);
    for (Arc arc = below.begin; arc < below.end; ++arc) {
      const Rank lower = hierarchy.tails[arc];
      const Depth place = hierarchy.places[arc];
      const std::span<const Depth> higher = hierarchy.heads_from(lower).first(place);
      const double* const up = shortcuts_->forward.row(lower).data();
      const double* const down = shortcuts_->backward.row(lower).data();
      if (down[place] < kInfinity) offer_all(by_depth_.forward.data(), higher, up, down[place]);
      if (up[place] < kInfinity) offer_all(by_depth_.backward.data(), higher, down, up[place]);
      work += place;
    }
    return (work / 2) + (2 * std::size_t{below.size()});
  }

  [[nodiscard]] double cost(Direction way, Depth head) const { return by_depth_[way][head]; }

  void write(Rank rank, BothWays<ArcCosts>& shortcuts) const {
    for (const Direction way : kDirections) {
      std::ranges::transform(hierarchy_->heads_from(rank), shortcuts[way].writable_row(rank).begin(),
                             [&](Depth head) { return cost(way, head); });
    }
  }

 private:
  const Hierarchy* hierarchy_;
  BothWays<Digraph> graph_;
  const BothWays<ArcCosts>* shortcuts_;
  BothWays<std::vector<double>> by_depth_;
};

Steps compute_rows(RowMaker maker, Range ranks, BothWays<ArcCosts>& shortcuts) {
  co_await in_weighed_steps(ranks.size(), [&](std::size_t i) {
    const std::size_t work = maker.compute(ranks.begin + static_cast<Rank>(i));
    maker.write(ranks.begin + static_cast<Rank>(i), shortcuts);
    return work;
  });
}

// Recomputes the stale rows in ascending order of rank. A higher row becomes stale if a changed lower triangle was, or
// now is, the cheapest for one of its arcs.
class Repairer {
 public:
  Repairer(const Hierarchy& hierarchy, BothWays<Digraph> graph, std::span<const Rank> touched,
           BothWays<ArcCosts>& shortcuts)
      : hierarchy_(&hierarchy),
        shortcuts_(&shortcuts),
        maker_(hierarchy, graph, shortcuts),
        stale_(touched.begin(), touched.end()) {}

  Steps run() {
    for (std::size_t work = 0; !stale_.empty();) {
      work += repair_row(stale_.extract(stale_.begin()).value());
      if (work < 8 * kItemsPerStep) continue;
      work = 0;
      co_await next_step();
    }
  }

 private:
  std::size_t repair_row(Rank rank) {
    const std::size_t work = maker_.compute(rank);
    heads_ = hierarchy_->heads_from(rank);
    old_ = {shortcuts_->forward.row(rank), shortcuts_->backward.row(rank)};
    changed_.clear();
    for (std::size_t i = 0; i < heads_.size(); ++i) {
      if (has_changed(i)) changed_.push_back(i);
    }
    if (changed_.empty()) return work;

    hierarchy_->list_ancestors(rank, ancestors_);
    for (std::size_t i = std::max<std::size_t>(changed_.front(), 1); i < heads_.size(); ++i) {
      const Rank middle = ancestors_[heads_[i]];
      if (!stale_.contains(middle) && is_reached(middle, i)) stale_.insert(middle);
    }
    maker_.write(rank, *shortcuts_);
    return work + (heads_.size() * changed_.size());
  }

  [[nodiscard]] bool has_changed(std::size_t i) const {
    return maker_.cost(Direction::forward, heads_[i]) != old_.forward[i] ||
           maker_.cost(Direction::backward, heads_[i]) != old_.backward[i];
  }

  // Whether the row of `middle`, the head of the current row's arc i, becomes stale. It checks the triangles that arc i
  // forms with the current row's arcs j < i, which lead to ranks above `middle`.
  [[nodiscard]] bool is_reached(Rank middle, std::size_t i) const {
    const std::span<const Depth> heads = hierarchy_->heads_from(middle);
    const BothWays<std::span<const double>> present{shortcuts_->forward.row(middle), shortcuts_->backward.row(middle)};
    std::size_t place = 0;
    const auto matters = [&](std::size_t j) {
      while (heads[place] < heads_[j]) ++place;
      return std::ranges::any_of(kDirections, [&](Direction way) {
        const double before = old_[opposite(way)][i] + old_[way][j];
        const double after = maker_.cost(opposite(way), heads_[i]) + maker_.cost(way, heads_[j]);
        return after != before && (after < present[way][place] || before == present[way][place]);
      });
    };
    if (!has_changed(i)) return std::any_of(changed_.begin(), std::ranges::lower_bound(changed_, i), matters);
    for (std::size_t j = 0; j < i; ++j) {
      if (matters(j)) return true;
    }
    return false;
  }

  const Hierarchy* hierarchy_;
  BothWays<ArcCosts>* shortcuts_;
  RowMaker maker_;
  std::set<Rank> stale_;

  // These describe the row that is being repaired.
  std::span<const Depth> heads_;
  BothWays<std::span<const double>> old_;
  std::vector<std::size_t> changed_;
  std::vector<Rank> ancestors_;
};

}  // namespace

Steps customize(const Hierarchy& hierarchy, BothWays<Digraph> graph, Workers& workers, BothWays<ArcCosts>& shortcuts) {
  for (const Direction way : kDirections) {
    std::vector<double> costs;
    co_await grow_in_steps(costs, hierarchy.heads.size());
    co_await shortcuts[way].adopt(hierarchy.first_up, std::move(costs));
  }
  for (const std::vector<Range>& round : hierarchy.rounds) {
    co_await in_parallel(workers, round.size(), [&](std::size_t task) {
      return compute_rows(RowMaker(hierarchy, graph, shortcuts), round[task], shortcuts);
    });
  }
}

Steps repair(const Hierarchy& hierarchy, BothWays<Digraph> graph, std::vector<Rank> touched,
             BothWays<ArcCosts>& shortcuts) {
  Repairer repairer(hierarchy, graph, touched, shortcuts);
  co_await repairer.run();
}

}  // namespace minima::paths
