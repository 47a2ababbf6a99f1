// The entry points of a slice search.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/bytes.hpp"
#include "core/job.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Takes the input of a Search, and returns the records of its Goal.
extern const Operation kOperation;

// Starts a search on the CPU. The memory that the search points to must outlive the job.
std::unique_ptr<Job> start_search(const Search& search, const Context& context);

// The closest slices of two vectors, neither empty, on the calling thread. `between_steps` may throw to cancel.
std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options,
                                    const std::function<void()>& between_steps);

}  // namespace minima::slices
