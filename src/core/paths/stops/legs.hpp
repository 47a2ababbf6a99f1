// The places and searches of a question with Options::through_stops.
#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

// For the goal paths, on a graph with turns. Finds the costs between the stances of consecutive stops, and then makes
// the searches of the best route: that with the fewest forbidden U-turns, and then the cheapest. They end before the
// first leg that no route can take.
Steps choose_legs(const Question& question, Workers& workers, Problem& problem);

// For the goal costs. Makes the searches from each departure to each stance.
Steps list_all_legs(const Question& question, Problem& problem);
// Turns the records of those searches into a tour's costs. The job of any other problem stays as it is.
std::unique_ptr<Job> as_costs_of_tour(const Problem& problem, std::unique_ptr<Job> job);

}  // namespace minima::paths
