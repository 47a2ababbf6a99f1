#pragma once

#include <functional>
#include <memory>

#include "core/index/closed_rows.hpp"

namespace minima::index {

// Makes the bounders of a lookup, or of the single lookups of its batch. Those that have gathered share their first
// pass.
using MakeBounder = std::function<std::unique_ptr<Bounder>(const Lookup& lookup, Workers* workers)>;

// It allocates at once all the device memory that they will need. They are null if the GPU would take no segment.
MakeBounder prepare_gpu_bounders(const Lookup& lookup, const Context& context);

// A KeepForms. If the card has no room, the CPU bounds that segment from then on.
Steps keep_device_codes(const Segment& segment, std::shared_ptr<const Coder> coder, Workers& workers);

}  // namespace minima::index
