// Takes equal rows out of a search for groups, where they would cost time by their square.
//
// Of each set of equal rows the first two stay, which shows whether such rows match each other. The rest match whatever
// the first does, and so join its group if it has one. This holds for any distance that is symmetric.
#pragma once

#include <memory>

#include "core/corpus.hpp"
#include "core/job.hpp"
#include "core/steps.hpp"

namespace minima {

// An operation's `prepare`. Unless it has run and found some, the next two return their first argument.
Steps find_equal_rows(Corpus corpus, Context& context);

// The rows that stay in the search.
Corpus without_equal_rows(const Corpus& corpus, const Context& context);

// Turns a job that gives the Members of those rows into one that gives the Members of all.
std::unique_ptr<Job> with_equal_rows(std::unique_ptr<Job> job, const Context& context);

}  // namespace minima
