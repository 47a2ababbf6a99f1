// Looks for a GPU so that it can look again.
//
// Once the CUDA runtime has found no driver or no card, it says so for as long as its process lives. So the engine
// leaves the runtime alone until a fresh process, the engine's own program with a flag, has found one.
#pragma once

#include <future>
#include <string_view>
#include <vector>

#include "kernels/gpu.hpp"

namespace minima::engine {

// With it the program prints gpu::why_no_card(), and ends.
inline constexpr std::string_view kWhyNoCardFlag = "--why-no-card";

// Another thread looks, since creating the CUDA context takes too long for a step. A usable card is remembered. That
// there is none is believed for some seconds, unless the caller `insists`.
std::shared_future<std::vector<gpu::Card>> look_for_cards(bool insists);

}  // namespace minima::engine
