#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/seeds/cpu_index.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices::seeds {

// The finder's index stays within the host's free memory, unless the index of a single vector is larger.
std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, Room room = {});

// This finder uses an existing index of all of b. `places` and `index` must outlive it.
std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, const Places& places,
                                        const CpuIndex& index);

}  // namespace minima::slices::seeds
