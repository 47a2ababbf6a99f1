// The GPU as the rest of the program sees it. No header ending in .hpp here needs the CUDA toolkit.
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

// One entry a card, or a single nameless one that says why there is none. At most one is usable: the first that
// works. The first call that finds it creates the CUDA context, which takes some hundred milliseconds.
std::vector<Card> find_cards();

// Copies from the card reach pinned memory several times as fast. It stays so while the result lives. Null if that is
// refused, which costs only the speed. The calling thread must have used the card.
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
