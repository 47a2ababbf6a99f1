#include "core/index/segment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace minima::index {

std::optional<std::uint32_t> Values::number_at(std::uint64_t position) const {
  std::size_t before = 0;
  for (const std::span<const Row> list : {rows, blanks}) {
    const auto found = std::ranges::lower_bound(list, position, {}, &Row::position);
    if (found != list.end() && found->position == position)
      return before + static_cast<std::size_t>(found - list.begin());
    before += list.size();
  }
  return std::nullopt;
}

Segment::Segment(Values values, Residents& residents) : values_(std::move(values)), residents_(&residents) {
  static std::atomic<std::uint64_t> serial = 0;
  key_ = fmt::format("segment {} ", serial++);
}

std::uint64_t Segment::bytes_of_forms(Device place) const {
  std::uint64_t bytes = 0;
  for (const auto& form : residents_->list(key_)) bytes += form->place() == place ? form->size_bytes() : 0;
  return bytes;
}

}  // namespace minima::index
