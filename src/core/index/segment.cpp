#include "core/index/segment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/index/codes.hpp"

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

Cursor Values::anchor_of(const Row& row) const {
  return *std::prev(std::ranges::upper_bound(anchors, row.position, {}, &Cursor::position));
}

Values ValueArrays::into_values(Element element) && {
  const auto own = std::make_shared<ValueArrays>(std::move(*this));
  return {.owner = own,
          .corpus = {.bytes = own->bytes, .extents = own->extents, .element = element},
          .rows = own->rows,
          .blanks = own->blanks,
          .anchors = own->anchors};
}

Segment::Segment(Values values, Residents& residents) : values_(std::move(values)), residents_(&residents) {
  static std::atomic<std::uint64_t> serial = 0;
  const auto key = std::make_shared<std::string>(fmt::format("segment {} ", serial++));
  key_ = {key.get(), [key, &residents](const std::string* prefix) { residents.erase_all(*prefix); }};
}

Segment::Segment(const Segment& whole, std::shared_ptr<Codes> codes)
    : residents_(whole.residents_), key_(whole.key_), lean_codes_(std::move(codes)) {
  const Values& all = whole.values_;
  values_ = ValueArrays{.bytes = {},
                        .extents = {},
                        .rows = {all.rows.begin(), all.rows.end()},
                        .blanks = {all.blanks.begin(), all.blanks.end()},
                        .anchors = {all.anchors.begin(), all.anchors.end()}}
                .into_values(all.corpus.element);
}

// The residents are still asked now and then, so that they know the form to be in use.
std::shared_ptr<Resident> Segment::find_named(const char* name) const {
  constexpr std::chrono::milliseconds kBelieved(5);
  const Residents::Clock::time_point now = Residents::Clock::now();
  std::unique_lock lock(recent_.mutex);
  std::shared_ptr<Resident> form =
      recent_.name == name && now < recent_.found + kBelieved ? recent_.form.lock() : nullptr;
  lock.unlock();
  if (form && !form->has_failed()) return form;
  form = residents_->find<Resident>(*key_ + name);
  lock.lock();
  recent_.name = name;
  recent_.form = form;
  recent_.found = now;
  return form;
}

std::uint64_t Segment::size_bytes() const { return values_.size_bytes() + (is_lean() ? lean_codes_->size_bytes() : 0); }

std::uint64_t Segment::bytes_of_forms(Device place) const {
  std::uint64_t bytes = 0;
  for (const auto& form : residents_->list(*key_)) bytes += form->place().device == place ? form->size_bytes() : 0;
  return bytes;
}

}  // namespace minima::index
