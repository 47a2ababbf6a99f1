// A text is refused with an Error, or gives items that read back the same from their raw form.
#include "core/inputs/chromaprint.hpp"

#include <cstdlib>
#include <string>
#include <vector>

#include "core/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::uint32_t> items;
  try {
    items = minima::parse_chromaprint({reinterpret_cast<const char*>(data), size});
  } catch (const minima::Error&) {
    return 0;
  }
  std::string raw;
  for (const std::uint32_t item : items) raw += (raw.empty() ? "" : ",") + std::to_string(item);
  if (items.size() > 2 * size || (!items.empty() && minima::parse_chromaprint(raw) != items)) std::abort();
  return 0;
}
