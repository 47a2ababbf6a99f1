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

  // Computes the costs of a rank's row, which at() then reads. Returns the work that it took.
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

  [[nodiscard]] double at(Direction way, Depth head) const { return by_depth_[way][head]; }

 private:
  const Hierarchy* hierarchy_;
  BothWays<Digraph> graph_;
  const BothWays<ArcCosts>* shortcuts_;
  BothWays<std::vector<double>> by_depth_;
};

// The same for the lengths of a row whose costs are final.
class RowMeasurer {
 public:
  RowMeasurer(const Hierarchy& hierarchy, BothWays<Digraph> graph, const BothWays<ArcCosts>& shortcuts,
              const BothWays<ArcCosts>& arc_lengths, const BothWays<ArcCosts>& lengths)
      : hierarchy_(&hierarchy),
        graph_(graph),
        shortcuts_(&shortcuts),
        arc_lengths_(&arc_lengths),
        lengths_(&lengths),
        costs_(hierarchy.height),
        by_depth_{costs_, costs_} {}

  std::size_t compute(Rank rank) {
    std::size_t work = 0;
    for (const Direction way : kDirections) {
      take_own_arcs(rank, way);
      const Range below = hierarchy_->below(rank);
      for (Arc arc = below.begin; arc < below.end; ++arc) {
        const Rank lower = hierarchy_->tails[arc];
        const Depth place = hierarchy_->places[arc];
        const Measured base{.cost = (*shortcuts_)[opposite(way)].row(lower)[place],
                            .length = (*lengths_)[opposite(way)].row(lower)[place]};
        offer_lengths(costs_.data(), by_depth_[way].data(), hierarchy_->heads_from(lower).first(place),
                      (*shortcuts_)[way].row(lower).data(), (*lengths_)[way].row(lower).data(), base);
        work += 2 + (place / 2U);
      }
    }
    return work;
  }

  [[nodiscard]] double at(Direction way, Depth head) const { return by_depth_[way][head]; }

 private:
  void take_own_arcs(Rank rank, Direction way) {
    const Hierarchy& hierarchy = *hierarchy_;
    std::vector<double>& lengths = by_depth_[way];
    for (const double* cost = (*shortcuts_)[way].row(rank).data(); const Depth depth : hierarchy.heads_from(rank)) {
      costs_[depth] = *cost++;
      lengths[depth] = kInfinity;
    }
    const State state = hierarchy.states[rank];
    const std::span<const State> heads = graph_[way].arcs->heads_from(state);
    for (std::size_t i = 0; i < heads.size(); ++i) {
      const Rank other = hierarchy.ranks[heads[i]];
      const Depth depth = hierarchy.depths[other];
      if (other > rank && graph_[way].costs->row(state)[i] == costs_[depth])
        lengths[depth] = std::min(lengths[depth], (*arc_lengths_)[way].row(state)[i]);
    }
  }

  const Hierarchy* hierarchy_;
  BothWays<Digraph> graph_;
  const BothWays<ArcCosts>* shortcuts_;
  const BothWays<ArcCosts>* arc_lengths_;
  const BothWays<ArcCosts>* lengths_;
  std::vector<double> costs_;  // of the row in one direction, by depth
  BothWays<std::vector<double>> by_depth_;
};

template <class Maker>
void write_row(const Hierarchy& hierarchy, const Maker& maker, Rank rank, BothWays<ArcCosts>& rows) {
  for (const Direction way : kDirections) {
    std::ranges::transform(hierarchy.heads_from(rank), rows[way].writable_row(rank).begin(),
                           [&](Depth head) { return maker.at(way, head); });
  }
}

template <class Maker>
Steps compute_rows(const Hierarchy& hierarchy, Maker maker, Range ranks, BothWays<ArcCosts>& shortcuts) {
  co_await in_weighed_steps(ranks.size(), [&](std::size_t i) {
    const std::size_t work = maker.compute(ranks.begin + static_cast<Rank>(i));
    write_row(hierarchy, maker, ranks.begin + static_cast<Rank>(i), shortcuts);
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
    write_row(*hierarchy_, maker_, rank, *shortcuts_);
    return work + (heads_.size() * changed_.size());
  }

  [[nodiscard]] bool has_changed(std::size_t i) const {
    return maker_.at(Direction::forward, heads_[i]) != old_.forward[i] ||
           maker_.at(Direction::backward, heads_[i]) != old_.backward[i];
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
        const double after = maker_.at(opposite(way), heads_[i]) + maker_.at(way, heads_[j]);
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

// Each task works on a copy of `maker`.
template <class Maker>
Steps compute_all_rows(const Hierarchy& hierarchy, Maker maker, Workers& workers, BothWays<ArcCosts>& rows) {
  for (const Direction way : kDirections) {
    std::vector<double> all;
    co_await grow_in_steps(all, hierarchy.heads.size());
    co_await rows[way].adopt(hierarchy.first_up, std::move(all));
  }
  for (const std::vector<Range>& round : hierarchy.rounds) {
    co_await in_parallel(workers, round.size(),
                         [&](std::size_t task) { return compute_rows(hierarchy, maker, round[task], rows); });
  }
}

}  // namespace

Steps customize(const Hierarchy& hierarchy, BothWays<Digraph> graph, Workers& workers, BothWays<ArcCosts>& shortcuts) {
  return compute_all_rows(hierarchy, RowMaker(hierarchy, graph, shortcuts), workers, shortcuts);
}

Steps measure_shortcuts(const Hierarchy& hierarchy, BothWays<Digraph> graph, const BothWays<ArcCosts>& shortcuts,
                        const BothWays<ArcCosts>& arc_lengths, Workers& workers, BothWays<ArcCosts>& lengths) {
  return compute_all_rows(hierarchy, RowMeasurer(hierarchy, graph, shortcuts, arc_lengths, lengths), workers, lengths);
}

Steps repair(const Hierarchy& hierarchy, BothWays<Digraph> graph, std::vector<Rank> touched,
             BothWays<ArcCosts>& shortcuts) {
  Repairer repairer(hierarchy, graph, touched, shortcuts);
  co_await repairer.run();
}

}  // namespace minima::paths
