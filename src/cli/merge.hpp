// Brings a table up to date with files that it may have already.
//
// Their rows first go to a temporary table. There each is paired with one of the table's rows from the same file, which
// then keeps its id and whatever the user has stored beside it. Rows without a partner are added or deleted.
//
// Only a row whose origin is that file is ever changed or deleted. One without an origin is at most recognised.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cli/inventory.hpp"
#include "cli/target.hpp"

namespace minima::cli {

// What makes two rows of a file the same row. A number is an id that --first-id gives.
enum class Pairing : std::uint8_t { only_row, id, number, name, data };

struct Merged {
  std::int64_t added = 0;
  std::int64_t replaced = 0;
  std::int64_t deleted = 0;
  std::int64_t kept = 0;
  std::int64_t repeated = 0;  // second rows of a file
  std::int64_t unproven = 0;  // rows without an origin, which are named after the file but have other data
};

class Merge {
 public:
  Merge(Target& target, const Inventory& inventory, bool prunes)
      : target_(&target), inventory_(&inventory), prunes_(prunes) {}

  // A part is a file, or one array of it. `loaded` is what the table has of it.
  void begin_part(const File& file, Pairing pairing, bool names_its_rows, const std::vector<Loaded>& loaded);

  // `columns` are as in SQL. Without an id among them, a row that is added gets one.
  void add(const std::vector<std::string>& columns, Texts values, CopyStream::Place place);

  // Deletes and updates rows, and returns what becomes of each part's. Throws where that would be a guess. `take_ids`
  // gives the first of so many integer ids.
  std::vector<Merged> change_rows(const std::function<std::int64_t(std::int64_t)>& take_ids);

  // Comes last, when other rows have made way.
  void add_rows();

 private:
  struct Part {
    const File* file;
    Pairing pairing;
    bool names_its_rows;
    std::set<std::size_t> shapes{};
  };

  void create_tables();
  void pair_rows();
  void refuse_guesses();
  void change(const std::string& statement, const std::string& pairs);
  [[nodiscard]] std::string digest_of(const char* alias) const;
  [[nodiscard]] std::string key_of(const char* alias) const;
  [[nodiscard]] std::string details_of(const char* alias) const;
  [[nodiscard]] std::string differs_sql() const;
  void update_rows(std::size_t shape);
  void insert_rows(std::size_t shape);

  Target* target_;
  const Inventory* inventory_;
  bool prunes_;
  std::vector<Part> parts_;
  std::vector<Texts> claims_;
  std::vector<std::vector<std::string>> shapes_;  // each list of columns that some rows have
  std::int64_t rows_ = 0;
  std::int64_t first_id_ = 0;  // of the rows that are added without one
};

}  // namespace minima::cli
