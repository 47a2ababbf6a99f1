#include "core/index/lookup.hpp"

#include <algorithm>

#include "core/stepwise.hpp"

namespace minima::index {

std::uint64_t Lookup::value_bytes() const {
  std::uint64_t bytes = 0;
  for (const LiveSegment& part : parts()) bytes += part.values().corpus.bytes.size();
  return bytes;
}

Steps deliver_hits(Output& output, const Lookup& lookup, std::span<const Hit> hits) {
  return output.deliver<std::uint64_t>(hits.size(), [&lookup, hits](std::size_t first, std::span<std::uint64_t> tids) {
    std::ranges::transform(hits.subspan(first, tids.size()), tids.begin(),
                           [&](const Hit& hit) { return lookup.tid_of(hit.row); });
  });
}

Steps deliver_rows(Output& output, const Lookup& lookup, std::function<bool(std::size_t, std::uint32_t)> test) {
  std::vector<std::uint64_t> tids;
  for (std::size_t number = 0; number < lookup.parts().size(); ++number) {
    const LiveSegment& part = lookup.parts()[number];
    const auto consider = [&](std::size_t i) {
      const auto row = static_cast<std::uint32_t>(i);
      if (part.is_live(row) && test(number, row)) tids.push_back(part.values().row(row).tid);
    };
    tids.clear();
    co_await in_steps(part.values().count(), consider);
    co_await output.deliver<std::uint64_t>(tids);
  }
}

}  // namespace minima::index
