#include "core/paths/hierarchy/climbs.hpp"

#include "core/stepwise.hpp"

namespace minima::paths {

// NOLINTBEGIN(bugprone-unchecked-optional-access): the graph is contracted
Climbs::Climbs(const Graph& graph, Direction direction)
    : hierarchy_(&*graph.network->hierarchy),
      costs_(&graph.weights->shortcuts[direction]),
      arc_lengths_(graph.lengths ? &graph.lengths->shortcuts[direction] : nullptr) {}
// NOLINTEND(bugprone-unchecked-optional-access)

void Climbs::clear() {
  accesses_.clear();
  first_climbs_.resize(1);
  climbs_.clear();
  chains_.clear();
  label_count_ = 0;
}

// A climb starts at each access that has no other in its subtree, and includes all accesses on its path to the root.
void Climbs::add(std::span<const Access> accesses) {
  const Hierarchy& hierarchy = *hierarchy_;
  for (const Access& access : accesses) {
    const Rank lowest = hierarchy.ranks[access.state];
    const auto covers_it = [&](const Access& other) {
      const Rank rank = hierarchy.ranks[other.state];
      return rank == lowest ? &other < &access : hierarchy.is_within(rank, lowest);
    };
    if (std::ranges::any_of(accesses, covers_it)) continue;

    const auto first_chain = static_cast<std::uint32_t>(chains_.size());
    for (Rank rank = lowest; rank != kNoRank; rank = hierarchy.parents[chains_.back().top]) {
      chains_.push_back({.top = hierarchy.chain_tops[rank], .end_depth = hierarchy.depths[rank] + 1U});
    }
    std::reverse(chains_.begin() + first_chain, chains_.end());
    climbs_.push_back({.first_label = label_count_,
                       .first_chain = first_chain,
                       .chain_count = static_cast<std::uint32_t>(chains_.size() - first_chain),
                       .lowest = lowest});
    label_count_ += hierarchy.depths[lowest] + 1U;
  }
  accesses_.push_back(accesses);
  first_climbs_.push_back(static_cast<std::uint32_t>(climbs_.size()));
}

Steps Climbs::make_room() {
  co_await grow_in_steps(labels_, label_count_);
  if (arc_lengths_ != nullptr) co_await grow_in_steps(lengths_, label_count_);
}

void Climbs::climb(std::uint32_t place) {
  const Hierarchy& hierarchy = *hierarchy_;
  for (std::uint32_t number = first_climbs_[place]; number < first_climbs_[place + 1]; ++number) {
    const Climb& own = climbs_[number];
    double* const labels = &labels_[own.first_label];
    std::size_t depth = hierarchy.depths[own.lowest] + 1U;
    std::fill_n(labels, depth, kInfinity);
    for (const auto [state, is_by_target, cost] : accesses_[place]) {
      const Rank rank = hierarchy.ranks[state];
      if (hierarchy.is_within(own.lowest, rank))
        labels[hierarchy.depths[rank]] = std::min(labels[hierarchy.depths[rank]], cost);
    }
    for (Rank rank = own.lowest; rank != kNoRank; rank = hierarchy.parents[rank]) {
      if (labels[--depth] < kInfinity)
        offer_all(labels, hierarchy.heads_from(rank), costs_->row(rank).data(), labels[depth]);
    }
  }
}

void Climbs::measure(std::uint32_t place, const Spot& spot) {
  if (arc_lengths_ == nullptr) return;
  const Hierarchy& hierarchy = *hierarchy_;
  for (std::uint32_t number = first_climbs_[place]; number < first_climbs_[place + 1]; ++number) {
    const Climb& own = climbs_[number];
    const double* const labels = &labels_[own.first_label];
    double* const lengths = &lengths_[own.first_label];
    std::size_t depth = hierarchy.depths[own.lowest] + 1U;
    std::fill_n(lengths, depth, kInfinity);
    for (const Access& access : accesses_[place]) {
      const Rank rank = hierarchy.ranks[access.state];
      const Depth at = hierarchy.depths[rank];
      if (hierarchy.is_within(own.lowest, rank) && labels[at] == access.cost)
        lengths[at] = std::min(lengths[at], spot.length_to(access));
    }
    for (Rank rank = own.lowest; rank != kNoRank; rank = hierarchy.parents[rank]) {
      --depth;
      offer_lengths(labels, lengths, hierarchy.heads_from(rank), costs_->row(rank).data(),
                    arc_lengths_->row(rank).data(), {.cost = labels[depth], .length = lengths[depth]});
    }
  }
}

void Climbs::climb_from(std::span<const Access> accesses) {
  clear();
  add(accesses);
  labels_.resize(label_count_);
  climb(0);
}

Meeting find_meeting(const Climbs& start, const Climbs& end) {
  Meeting best;
  for (const Climb& up : start.climbs()) {
    for (const Climb& down : end.climbs()) {
      for (std::uint32_t depth = shared_depths(start.view(), up, end.view(), down); depth-- > 0;) {
        const double cost = start.labels()[up.first_label + depth] + end.labels()[down.first_label + depth];
        if (cost < best.cost)
          best = {.cost = cost, .from_start = &up, .from_end = &down, .depth = static_cast<Depth>(depth)};
      }
    }
  }
  return best;
}

}  // namespace minima::paths
