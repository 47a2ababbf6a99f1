#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices {

// The job that reaches the search's goal with this scanner, which must be made for the same search.
std::unique_ptr<Job> start_job(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner,
                               const Context& context);

// The job that reaches a seeded search's goal with this finder.
std::unique_ptr<Job> start_job(const Search& search, std::unique_ptr<seeds::Finder> finder, const Context& context);

}  // namespace minima::slices
