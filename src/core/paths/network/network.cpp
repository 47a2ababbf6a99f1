#include "core/paths/network/network.hpp"

#include <utility>
#include <vector>

#include "core/input.hpp"
#include "core/paths/hierarchy/turn_order.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {

std::uint64_t Network::size_bytes() const {
  return roads.size_bytes() + (turns ? turns->size_bytes() : 0) + (hierarchy ? hierarchy->size_bytes() : 0);
}

Steps prepare_network(GraphView source, Network& network) {
  co_await prepare_roads(source, network.roads);
  if (source.turns) co_await prepare_turns(network.roads, *source.turns, network.turns.emplace());
  if (source.ranks.empty()) co_return;

  if (source.ranks.size() != source.vertex_ids.size()) throw Input::malformed();
  std::vector<State> ranks;
  if (network.turns) co_await rank_turns(network.roads, *network.turns, source.ranks, ranks);
  const BothWays<const Arcs*> arcs{&network.arcs(Direction::forward), &network.arcs(Direction::backward)};
  co_await prepare_hierarchy(arcs, network.turns ? ranks : source.ranks, network.hierarchy.emplace());
}

// From the state with the most arcs.
Steps measure_depth(Network& network) {
  const Arcs& arcs = network.arcs(Direction::forward);
  std::uint32_t& depth = network.depth.emplace(0);
  if (arcs.heads.empty()) co_return;
  State root = 0;
  co_await in_steps(arcs.state_count(), [&](std::size_t i) {
    if (arcs.from(static_cast<State>(i)).size() > arcs.from(root).size()) root = static_cast<State>(i);
  });

  std::vector<std::uint8_t> seen;
  std::vector<State> queue;
  co_await grow_in_steps(seen, arcs.state_count());
  co_await grow_in_steps(queue, arcs.first.size());
  queue[0] = root;
  seen[root] = 1;
  std::size_t end = 1;
  std::size_t level_end = 1;
  std::uint64_t work = 0;
  for (std::size_t next = 0; next < end; ++next) {
    if (next == level_end) {
      ++depth;
      level_end = end;
    }
    const State tail = queue[next];
    for (const State head : arcs.heads_from(tail)) {
      queue[end] = head;
      end += 1U - std::exchange(seen[head], std::uint8_t{1});
      if (++work % kItemsPerStep == 0) co_await next_step();
    }
    if (++work % kItemsPerStep == 0) co_await next_step();
  }
}

}  // namespace minima::paths
