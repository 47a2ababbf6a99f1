#include "pg/keys/keys.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/interrupts.hpp"
#include "core/prefix_sort.hpp"
#include "pg/engine/engine_run.hpp"

namespace minima::pg {
namespace {

// Compares keys. Like PostgreSQL's own sort it uses abbreviated keys (here "prefixes") where the type has them, as uuid
// and text do. It calls the full comparator only for keys with equal prefixes.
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
  void sort_run(std::span<std::uint32_t> run, const Repeat& repeat) {
    if (!type_->is_integer())
      from_postgres([&] { qsort_interruptible(run.data(), run.size(), sizeof(std::uint32_t), compare, this); });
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
    return full(self->keys_[*static_cast<const std::uint32_t*>(a)], self->keys_[*static_cast<const std::uint32_t*>(b)],
                support);
  }

  [[nodiscard]] Bytes image(std::uint32_t number) const { return type_->image_of(keys_[number]); }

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
  return Value::of_datum(keys_[order_.empty() ? index : order_[index]]);
}

std::vector<std::uint32_t> Keys::sort() {
  reservation_ = std::make_unique<Reservation>();
  reservation_->cover(memory_bytes() + (are_rising_integers_ ? 0 : keys_.size() * sizeof(std::uint32_t)));
  if (are_rising_integers_) return {};
  Reservation meanwhile;
  meanwhile.cover(keys_.size() * 3 * sizeof(std::uint64_t));  // the prefixes, and at worst a bucket with all keys

  const Interrupts interrupts(check_for_interrupts);
  KeyOrder key_order(type_, keys_);
  std::vector<std::uint64_t> prefixes;
  prefixes.reserve(keys_.size());
  interrupts.for_each_piece(std::span(keys_), [&](std::span<Datum> piece) {
    const auto first = static_cast<std::uint32_t>(prefixes.size());
    prefixes.resize(prefixes.size() + piece.size());
    from_postgres([&] {
      for (std::uint32_t i = first; i < prefixes.size(); ++i) prefixes[i] = key_order.prefix_of(i);
    });
  });
  std::vector<std::uint32_t> repeats;
  const auto settle = [&](std::span<std::uint32_t> run, std::uint32_t first) {
    key_order.sort_run(
        run, [&](std::size_t place) { interrupts.append(repeats, static_cast<std::uint32_t>(first + place)); });
  };
  order_ = order_by_prefix(prefixes, settle, interrupts);
  return repeats;
}

std::span<const std::uint32_t> Keys::sort_distinct(std::string_view name) {
  const std::vector<std::uint32_t> repeats = sort();
  if (repeats.empty()) return order_;
  throw Error(Failure::bad_data,
              fmt::format("id {} appears more than once in {}", type_.text_of(at(repeats.front()).value), name),
              "Each vector needs an id of its own.");
}

}  // namespace minima::pg
