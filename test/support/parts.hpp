// Runs the parts of a held search outside the server.
#pragma once

#include <cstdint>
#include <memory>

#include "core/held.hpp"

namespace minima::testing {

inline std::unique_ptr<Job> start_part_of(Job& holder, std::uint32_t part, std::uint32_t parts,
                                          const Context& context) {
  PartRequest request{.part = part, .parts = parts};
  holder.step({reinterpret_cast<std::uint8_t*>(&request.key), sizeof request.key});
  InputBuffer input;
  input.add_value(request);
  return start_part(input.finish(), context);
}

}  // namespace minima::testing
