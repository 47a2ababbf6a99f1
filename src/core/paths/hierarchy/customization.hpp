// Customization gives each arc of a hierarchy its cost: that of the cheapest path between the arc's ends whose inner
// states all rank below both ends.
#pragma once

#include <vector>

#include "core/job.hpp"
#include "core/paths/hierarchy/hierarchy.hpp"

namespace minima::paths {

// Computes all costs. `shortcuts.forward` gets the cost of going up each arc, and `shortcuts.backward` of going down
// it.
Steps customize(const Hierarchy& hierarchy, BothWays<Digraph> graph, Workers& workers, BothWays<ArcCosts>& shortcuts);

// Updates shortcuts that were customized for other costs, to the same bits that customize() would give. `touched` has
// the rank of the lower end of each arc of the graph whose cost differs.
Steps repair(const Hierarchy& hierarchy, BothWays<Digraph> graph, std::vector<Rank> touched,
             BothWays<ArcCosts>& shortcuts);

// Computes the least length among the cheapest paths that each shortcut stands for (network/lengths.hpp).
Steps measure_shortcuts(const Hierarchy& hierarchy, BothWays<Digraph> graph, const BothWays<ArcCosts>& shortcuts,
                        const BothWays<ArcCosts>& arc_lengths, Workers& workers, BothWays<ArcCosts>& lengths);

}  // namespace minima::paths
