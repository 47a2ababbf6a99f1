#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace minima {

// Maps users' ids to internal numbers. A hash table cannot be interrupted while it rehashes, so the map is split into
// many small tables.
class IdMap {
 public:
  // The load factor is above the default of 0.5, since freeing larger tables would also delay a cancel.
  IdMap() {
    for (Table& table : tables_) table.max_load_factor(0.8F);
  }

  // Returns the id's number, and whether the id is new. A new id is given `number`.
  std::pair<std::uint32_t, bool> find_or_add(std::int64_t id, std::uint32_t number) {
    Table& table = tables_[Scatter()(id) >> (64 - kTableBits)];
    const std::size_t buckets = table.bucket_count();
    const auto [entry, is_new] = table.try_emplace(id, number);
    buckets_ += table.bucket_count() - buckets;
    return {entry->second, is_new};
  }

  // Calls visit(id, number) for every entry, in no particular order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Table& table : tables_) {
      for (const auto& [id, number] : table) visit(id, number);
    }
  }

  [[nodiscard]] std::uint64_t memory_bytes() const {
    return sizeof(IdMap) + (buckets_ * (sizeof(Table::value_type) + 8));
  }

 private:
  static constexpr int kTableBits = 8;

  // The hash's high bits choose the table and its low bits the bucket. Ids may differ only in their high bits or only
  // in their low bits, so every bit of an id must affect both.
  struct Scatter {
    std::size_t operator()(std::int64_t id) const {
      constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
      auto bits = static_cast<std::uint64_t>(id) * kGoldenRatio;
      bits = (bits ^ (bits >> 32)) * kGoldenRatio;
      return bits ^ (bits >> 32);
    }
  };
  using Table = tsl::robin_map<std::int64_t, std::uint32_t, Scatter>;

  std::array<Table, 1 << kTableBits> tables_;
  std::uint64_t buckets_ = 0;
};

}  // namespace minima
