#pragma once

#include <memory>

#include "core/index/closed_rows.hpp"

namespace minima::index {

// It allocates at once all the device memory that it will need. Returns null if the GPU would take no segment.
std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context);

// A KeepForms. If the card has no room, the CPU bounds that segment from then on.
Steps keep_device_codes(const Segment& segment, std::shared_ptr<const Coder> coder, Workers& workers);

}  // namespace minima::index
