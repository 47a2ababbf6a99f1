#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/seeds/cpu_index.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices::seeds {

// Its index keeps within the host's free memory, unless one vector's is larger.
std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, Room room = {});

// With an index of all of b, which must outlive it.
std::unique_ptr<Finder> make_cpu_finder(const Search& search, Workers& workers, const Places& places,
                                        const CpuIndex& index);

}  // namespace minima::slices::seeds
