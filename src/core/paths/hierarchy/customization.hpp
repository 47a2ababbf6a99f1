// Gives a hierarchy's arcs their costs: each that of the cheapest path between its ends over lower ranks alone.
#pragma once

#include <vector>

#include "core/job.hpp"
#include "core/paths/hierarchy/hierarchy.hpp"

namespace minima::paths {

// The shortcuts' forward costs are those of climbing an arc, and the backward ones those of descending it.
Steps customize(const Hierarchy& hierarchy, BothWays<Digraph> graph, Workers& workers, BothWays<ArcCosts>& shortcuts);

// Gives the same bits from the shortcuts of other costs. `touched` has the lower rank of each arc whose cost differs.
Steps repair(const Hierarchy& hierarchy, BothWays<Digraph> graph, std::vector<Rank> touched,
             BothWays<ArcCosts>& shortcuts);

}  // namespace minima::paths
