// The GPU as the rest of the program sees it. No .hpp header under kernels/ needs the CUDA toolkit.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/error.hpp"

namespace minima::gpu {

inline constexpr bool kBuiltWithCuda = MINIMA_CUDA;

struct Card {
  std::string name;
  std::uint64_t memory_bytes = 0;
  bool usable = false;
  std::string detail;  // the architecture, or why it cannot be used
};

// Why the CUDA runtime sees no card at all; empty if it sees one. It makes no context.
std::string why_no_card();

// Returns an entry for each card, or a single nameless entry that says why there is none. At most one card is marked
// usable: the first that works. The first call that finds such a card creates the CUDA context, which takes a few
// hundred milliseconds.
std::vector<Card> find_cards();

// Pins (page-locks) host memory for as long as the result lives, which makes copies from the card several times as
// fast. Returns null if pinning is refused, which costs only speed. The calling thread must have used the card.
std::shared_ptr<void> pin(WritableBytes memory);

inline Error no_usable_card(const std::vector<Card>& cards) {
  return {Failure::no_gpu, "minima.device is gpu, but no GPU is usable: " + cards.front().detail,
          "Set minima.device to auto or cpu. SELECT * FROM minima.devices() lists the devices."};
}

// A CUDA error that may have left the context unusable. Only a new process recovers from it.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace minima::gpu
