// Brings a table up to date with files that it may have already.
//
// Their rows first go to a temporary table. There each is paired with one of the table's rows from the same file, which
// then keeps its id and whatever the user has stored beside it. Rows without a partner are added or deleted.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/inventory.hpp"
#include "cli/target.hpp"

namespace minima::cli {

// What makes two rows of a file the same row.
enum class Pairing : std::uint8_t { only_row, id, name, data };

struct Merged {
  std::int64_t added = 0;
  std::int64_t replaced = 0;
  std::int64_t deleted = 0;
  std::int64_t kept = 0;
  std::int64_t repeated = 0;  // second rows of a file
};

class Merge {
 public:
  Merge(Target& target, const Inventory& inventory) : target_(&target), inventory_(&inventory) {}

  // A part is a file, or one array of it. `loaded` is what the table has of it.
  void begin_part(Pairing pairing, bool names_its_rows, const std::vector<Loaded>& loaded);

  // `columns` are as in SQL. Without an id among them, a row that is added gets one.
  void add(const std::vector<std::string>& columns, Texts values, CopyStream::Place place);

  // What became of each part's rows. `take_ids` gives the first of so many integer ids.
  std::vector<Merged> finish(const std::function<std::int64_t(std::int64_t)>& take_ids);

 private:
  void create_tables();
  void pair_rows();
  [[nodiscard]] std::string digest_of(const char* alias) const;
  [[nodiscard]] std::string key_of(const char* alias) const;
  [[nodiscard]] std::string differs_sql() const;
  void update_rows(std::size_t shape);
  void insert_rows(std::size_t shape, std::int64_t first_id);

  Target* target_;
  const Inventory* inventory_;
  std::vector<Texts> parts_;
  std::vector<Texts> claims_;
  std::vector<std::vector<std::string>> shapes_;  // each list of columns that some rows have
  std::int64_t rows_ = 0;
};

}  // namespace minima::cli
