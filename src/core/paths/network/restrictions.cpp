#include "core/paths/network/restrictions.hpp"

#include "core/stepwise.hpp"

namespace minima::paths {

Steps RestrictionMatcher::build(TurnRules rules) {
  std::size_t next = 0;
  co_await in_weighed_steps(rules.restrictions.size(), [&](std::size_t i) {
    const auto [cost, length] = rules.restrictions[i];
    Prefix prefix = kNone;
    for (const std::int64_t id : rules.edge_ids.subspan(next, length)) {
      const auto [child, is_new] = children_.try_emplace({prefix, id}, nodes_.size());
      nodes_[prefix].goes_on = true;
      if (is_new) nodes_.push_back({.parent = prefix, .edge_id = id, .length = nodes_[prefix].length + 1});
      prefix = child->second;
    }
    nodes_[prefix].penalty += cost;
    next += length;
    return 16 * length;
  });

  std::vector<std::pair<std::uint64_t, Prefix>> by_length;
  by_length.reserve(nodes_.size());
  co_await in_steps(nodes_.size() - 1, [&](std::size_t i) { by_length.emplace_back(nodes_[i + 1].length, i + 1); });
  co_await sort_in_steps(by_length);
  co_await in_steps(by_length.size(), [&](std::size_t i) {
    Node& node = nodes_[by_length[i].second];
    if (node.parent != kNone) node.suffix = longest_after(nodes_[node.parent].suffix, node.edge_id);
    node.penalty += nodes_[node.suffix].penalty;
    node.open = node.goes_on ? by_length[i].second : nodes_[node.suffix].open;
  });
}

RestrictionMatcher::Prefix RestrictionMatcher::longest_after(Prefix before, std::int64_t edge_id) const {
  for (;; before = nodes_[before].suffix) {
    if (const auto child = children_.find({before, edge_id}); child != children_.end()) return child->second;
    if (before == kNone) return kNone;
  }
}

RestrictionMatcher::Move RestrictionMatcher::take(Prefix before, std::int64_t edge_id) const {
  const Node& node = nodes_[longest_after(before, edge_id)];
  return {.prefix = node.open, .penalty = node.penalty};
}

}  // namespace minima::paths
