// Applies an increment to a copy, and makes room for the next ones. A copy of float vectors that finds no room becomes
// *lean*: its segments keep their codes and shed their values, which the backend then reads from the log for the few
// rows that could be nearest. If that is not enough, other copies become lean too.
#pragma once

#include <memory>

#include "core/index/copy.hpp"
#include "core/job.hpp"

namespace minima::index {

// Builds the forms that another device needs of a segment, while it still has its values.
using KeepForms = Steps (*)(const Segment& segment, std::shared_ptr<const Coder> coder, Workers& workers);

Steps apply_increment(Input input, Context& context);
Cost estimate_update(Input input, const Context& context);
// `keep` may be null.
std::unique_ptr<Job> finish_update(const Context& context, KeepForms keep);

}  // namespace minima::index
