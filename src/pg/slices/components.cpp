// components.
#include "core/slices/components.hpp"

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "pg/call.hpp"
#include "pg/digest.hpp"
#include "pg/keys/keys.hpp"

namespace minima::pg {
namespace {

// Calls take(a, b) with the keys of each row.
template <class Take>
void read_pairs(const std::string& sql, KeyType& key_type, const Take& take) {
  std::array<Oid, 2> types{};
  std::uint64_t row_number = 0;
  const auto begin = [&](std::span<const Column> columns) {
    require_columns("pairs", columns, 2, "two columns of ids", "For example: 'SELECT id_a, id_b FROM matches'.");
    for (const Column& column : columns)
      key_type.admit(fmt::format("column \"{}\" of pairs", column.name), column.type);
    types = {columns[0].type, columns[1].type};
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    ++row_number;
    if (nulls[0] || nulls[1]) {
      throw Error(Failure::bad_data, fmt::format("row {} of pairs has a NULL id", row_number),
                  "Leave it out with WHERE.");
    }
    take(key_type.key_of(values[0], types[0]), key_type.key_of(values[1], types[1]));
  };
  read_query("pairs", sql, {.begin = begin, .row = row});
}

// Groups keys that are not integers. While the pairs arrive it tells keys apart by their bytes, since a type need not
// have a hash function. Afterwards it sorts the keys, and each is then represented by its index in that order.
class KeyGroups {
 public:
  explicit KeyGroups(const KeyType& type) : type_(type), keys_(type) {}

  void join(Datum a, Datum b) { groups_.join(number_of(a), number_of(b)); }
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return numbers_.memory_bytes() + keys_.memory_bytes() + (std::uint64_t{groups_.size()} * 3 * sizeof(std::uint32_t));
  }

  // Calls take(a, b) with pairs of sorted indexes that form the same groups as the pairs of keys did. Keys that are
  // equal but differ in their bytes share an index.
  template <class Take>
  Keys finish(const Take& take) && {
    const std::vector<std::uint32_t> equal = keys_.sort();
    const std::span<const std::uint32_t> order = keys_.order();
    std::vector<std::uint32_t> places(keys_.size());
    auto repeat = equal.begin();
    for (std::uint32_t i = 0; i < places.size(); ++i) {
      interrupts_.tick();
      const bool repeats = repeat != equal.end() && *repeat == i;
      places[order[i]] = repeats ? places[order[*repeat++ - 1]] : i;
    }
    for (std::uint32_t number = 0; number < places.size(); ++number) {
      interrupts_.tick();
      take(places[number], places[groups_.first_of(number)]);
    }
    return std::move(keys_);
  }

 private:
  // Returns the key's number, and adds the key if it is new. If another key has the same digest, it probes digest + 1,
  // and so on.
  std::uint32_t number_of(Datum key) {
    const Bytes image = type_.image_of(key);
    for (std::uint64_t digest = RowDigest::key_of(0, image);; ++digest) {
      const auto [number, is_new] = numbers_.find_or_add(static_cast<std::int64_t>(digest), keys_.size());
      if (is_new) {
        slices::check_id_count(keys_.size());
        keys_.add(key);
        groups_.add(interrupts_);
      }
      if (const Value known = keys_.at(number); std::ranges::equal(type_.image_of(known.value), image)) return number;
    }
  }

  Interrupts interrupts_{check_for_interrupts};
  KeyType type_;
  Keys keys_;
  IdMap numbers_;
  Groups groups_;
};

class ComponentRows final : public RowSource {
 public:
  ComponentRows(const std::string& sql, KeyType key_type) {
    slices::Components components{Interrupts(check_for_interrupts)};
    const auto add = [&](std::int64_t a, std::int64_t b) {
      components.add(a, b);
      reservation_.cover(components.memory_bytes());
    };
    if (key_type.is_integer()) {
      read_pairs(sql, key_type, [&](Datum a, Datum b) { add(DatumGetInt64(a), DatumGetInt64(b)); });
    } else {
      KeyGroups groups(key_type);
      Reservation meanwhile;
      read_pairs(sql, key_type, [&](Datum a, Datum b) {
        groups.join(a, b);
        meanwhile.cover(groups.memory_bytes());
      });
      keys_ = std::move(groups).finish(add);
    }
    call_.start(std::make_unique<LocalRun>(std::move(components).finish()));
  }

  std::optional<Row> next() override {
    const auto record = call_.next<slices::GroupedId>();
    if (!record) return std::nullopt;
    return Row{key_of(record->id), key_of(record->group_id)};
  }

 private:
  [[nodiscard]] Value key_of(std::int64_t id) const { return keys_ ? keys_->at(static_cast<std::size_t>(id)) : id; }

  Reservation reservation_;
  Call call_{"components"};
  std::optional<Keys> keys_;  // unset for integer ids, which the records hold directly
};

}  // namespace

MINIMA_FUNCTION(components) {
  return return_rows(fcinfo, [](const Arguments& arguments) {
    return std::make_unique<ComponentRows>(arguments.text("pairs"), KeyType("components", arguments));
  });
}

}  // namespace minima::pg
