#pragma once

#include <memory>

#include "core/crew.hpp"
#include "core/job.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/finder.hpp"
#include "core/slices/sweep.hpp"

namespace minima::slices {

// The job that reaches the search's goal with this scanner, which must be made for the same search.
std::unique_ptr<Job> start_job(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner,
                               const Context& context);

// The same on one or more cards. Several serve only a search that is_shared().
std::unique_ptr<Job> start_job(Crew<Searcher> crew, const Context& context);
constexpr bool is_shared(const Options& options) {
  return !options.seeded && (options.goal == Goal::pairs || options.goal == Goal::neighbors);
}

// The job that reaches a seeded search's goal with this finder.
std::unique_ptr<Job> start_job(const Search& search, std::unique_ptr<seeds::Finder> finder, const Context& context);

}  // namespace minima::slices
