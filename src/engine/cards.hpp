// The engine's cards, which it looks for in a way that can be repeated after a failure.
//
// Once the CUDA runtime has found no driver or no card, it gives that answer for the life of its process. So the engine
// does not call the runtime until a child process has found a card. The child is the engine's own program, run with
// kWhyNoCardFlag.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/residents.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {

// With this flag the program prints gpu::why_no_card() and exits.
inline constexpr std::string_view kWhyNoCardFlag = "--why-no-card";

struct Cards {
  std::vector<gpu::CardInfo> all;  // those of minima.gpus, and then the machine's others; or one that says why not
  std::vector<gpu::Card*> usable;  // by their numbers, and for good
};

// Takes the settings. Once a card is usable, another list needs another engine, so this one then ends as soon as it has
// no call.
void configure_cards(std::vector<int> ordinals, std::optional<std::uint64_t> limit_bytes);

// Looks on another thread, since creating a CUDA context takes too long for a step. A failure is remembered for some
// seconds, but a caller that `insists` gets a new attempt.
std::shared_future<Cards> look_for_cards(bool insists);
// Of the first usable card, once there is one.
std::optional<CardSpeed> card_speed();

// The cards that a call tries, in order. One whose data has a `home` gets only the card of that.
std::vector<gpu::Card*> cards_to_try(const Cards& cards, Resident* home);

}  // namespace minima::engine
