#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/seeds/finder.hpp"
#include "core/steps.hpp"

namespace minima::slices::seeds {

// The whole job of a seeded search for groups.
Steps find_groups(Output& output, std::unique_ptr<Finder> finder);

}  // namespace minima::slices::seeds
