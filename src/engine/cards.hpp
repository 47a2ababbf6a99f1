// Looks for a GPU in a way that can be repeated after a failure.
//
// Once the CUDA runtime has found no driver or no card, it gives that answer for the life of its process. So the engine
// does not call the runtime until a child process has found a card. The child is the engine's own program, run with
// kWhyNoCardFlag.
#pragma once

#include <future>
#include <string_view>
#include <vector>

#include "kernels/gpu.hpp"

namespace minima::engine {

// With this flag the program prints gpu::why_no_card() and exits.
inline constexpr std::string_view kWhyNoCardFlag = "--why-no-card";

// The card of the whole process. It is open once look_for_cards() has found a usable one.
gpu::Card& shared_card();

// Looks on another thread, since creating the CUDA context takes too long for a step. A usable card is remembered for
// good. A failure is remembered for some seconds, but a caller that `insists` gets a new attempt.
std::shared_future<std::vector<gpu::CardInfo>> look_for_cards(bool insists);

}  // namespace minima::engine
