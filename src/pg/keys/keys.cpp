#include "pg/keys/keys.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/interrupts.hpp"
#include "core/prefix_sort.hpp"
#include "pg/engine/remote_job.hpp"

namespace minima::pg {
namespace {

// Compares keys. Like PostgreSQL's own sort it goes by a prefix where the type has one, as uuid and text do, and asks the
// type only about keys with equal prefixes.
class KeyOrder final : public Immovable {
 public:
  KeyOrder(const KeyType& type, std::span<const Datum> keys) : type_(&type), keys_(keys) {
    if (!type.is_integer()) from_postgres([this] { type_->prepare_sort(&support_); });
  }

  // C code, for from_postgres().
  std::uint64_t prefix_of(std::uint32_t number) {
    if (type_->is_integer()) return keys_[number] ^ (std::uint64_t{1} << 63);
    const bool has_prefix = support_.abbrev_converter != nullptr && support_.comparator == ssup_datum_unsigned_cmp;
    return has_prefix ? support_.abbrev_converter(keys_[number], &support_) : 0;
  }

  // Sorts keys with one prefix, and calls repeat(place in the run) for each that equals the one before it.
  template <class Repeat>
  void sort_run(std::span<Prefixed> run, const Repeat& repeat) {
    if (!type_->is_integer()) from_postgres([&] { qsort_interruptible(run.data(), run.size(), sizeof(Prefixed), compare, this); });
    std::size_t first = 0;  // of the equal keys
    for (std::size_t i = 1; i < run.size(); ++i) {
      check_for_interrupts();
      if (!type_->is_integer() && from_postgres([&] { return compare(&run[first], &run[i], this); }) != 0) {
        first = i;
        continue;
      }
      if (std::ranges::lexicographical_compare(image(run[i]), image(run[first]))) std::swap(run[i], run[first]);
      repeat(i);
    }
  }

 private:
  // C code, for from_postgres().
  static int compare(const void* a, const void* b, void* erased) {
    auto* const self = static_cast<KeyOrder*>(erased);
    SortSupport support = &self->support_;
    const auto full = support->abbrev_converter != nullptr ? support->abbrev_full_comparator : support->comparator;
    return full(self->keys_[static_cast<const Prefixed*>(a)->number],
                self->keys_[static_cast<const Prefixed*>(b)->number], support);
  }

  [[nodiscard]] Bytes image(const Prefixed& item) const { return type_->image_of(keys_[item.number]); }

  const KeyType* type_;
  std::span<const Datum> keys_;
  SortSupportData support_{};
};

}  // namespace

void Keys::add(Datum key) {
  are_rising_integers_ &= type_.is_integer() && (keys_.empty() || DatumGetInt64(keys_.back()) < DatumGetInt64(key));
  if (!type_.is_by_value()) {
    if (!store_) store_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
    const Bytes image = type_.image_of(key);
    key = PointerGetDatum(std::memcpy(store_->allocate(image.size(), MAXIMUM_ALIGNOF), image.data(), image.size()));
    stored_bytes_ += MAXALIGN(image.size());
  }
  Interrupts(check_for_interrupts).append(keys_, key);
}

Value Keys::at(std::size_t index) const {
  if (index >= keys_.size()) throw malformed_results();
  return Value::of_datum(keys_[index]);
}

Keys::Sorting Keys::sort() {
  reservation_ = std::make_unique<Reservation>();
  reservation_->cover(memory_bytes());
  if (are_rising_integers_) return {};
  Reservation meanwhile;
  meanwhile.cover(keys_.size() * 2 * sizeof(Prefixed));

  Interrupts interrupts(check_for_interrupts);
  KeyOrder key_order(type_, keys_);
  std::vector<Prefixed> items;
  items.reserve(keys_.size());
  interrupts.for_each_piece(std::span(keys_), [&](std::span<Datum> piece) {
    const auto first = static_cast<std::uint32_t>(items.size());
    items.resize(items.size() + piece.size());
    from_postgres([&] {
      for (std::uint32_t i = first; i < items.size(); ++i) items[i] = {.prefix = key_order.prefix_of(i), .number = i};
    });
  });
  sort_by_prefix(items, interrupts);

  Sorting sorting;
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    for (; end < items.size() && items[end].prefix == items[first].prefix; ++end) interrupts.tick();
    if (end - first == 1) continue;
    key_order.sort_run(std::span(items).subspan(first, end - first), [&](std::size_t place) {
      interrupts.append(sorting.repeats, static_cast<std::uint32_t>(first + place));
    });
  }

  std::vector<Datum> sorted;
  sorted.reserve(items.size());
  sorting.order.reserve(items.size());
  interrupts.for_each_piece(std::span(items), [&](std::span<Prefixed> piece) {
    for (const Prefixed& item : piece) {
      sorted.push_back(keys_[item.number]);
      sorting.order.push_back(item.number);
    }
  });
  keys_ = std::move(sorted);
  return sorting;
}

std::vector<std::uint32_t> Keys::sort_distinct(std::string_view name) {
  Sorting sorting = sort();
  if (sorting.repeats.empty()) return std::move(sorting.order);
  throw Error(Failure::bad_data,
              fmt::format("id {} appears more than once in {}", type_.text_of(keys_[sorting.repeats.front()]), name),
              "Each vector needs an id of its own.");
}

}  // namespace minima::pg
