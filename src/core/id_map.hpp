#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace minima {

// From users' ids to numbers of our own. A hash table cannot be interrupted while it grows, so this is many small ones.
class IdMap {
 public:
  // Fuller than the default half, since freeing the tables also holds up a cancel.
  IdMap() {
    for (Table& table : tables_) table.max_load_factor(0.8F);
  }

  // The id's number, and whether the id is new. Then it has got `number`.
  std::pair<std::uint32_t, bool> find_or_add(std::int64_t id, std::uint32_t number) {
    Table& table = tables_[Scatter()(id) >> (64 - kTableBits)];
    const std::size_t buckets = table.bucket_count();
    const auto [entry, is_new] = table.try_emplace(id, number);
    buckets_ += table.bucket_count() - buckets;
    return {entry->second, is_new};
  }

  // Calls visit(id, number) for all, in no particular order.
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

  // A hash's high bits choose the table and its low bits the bucket, and ids may differ in either alone.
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
