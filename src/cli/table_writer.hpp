// Writes the rows of a load: those of new files straight to the table, and the others through a merge.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/formats/rows.hpp"
#include "cli/inventory.hpp"
#include "cli/merge.hpp"
#include "cli/target.hpp"

namespace minima::cli {

struct Written {
  Merged rows;
  std::int64_t pruned_rows = 0;
  std::int64_t new_files = 0;
  std::int64_t replaced_files = 0;
  std::int64_t unchanged_files = 0;  // of those that were read
  bool has_anonymous_rows = false;   // which a second load of their file would not know
  std::int64_t first_id = 0;
  std::int64_t ids = 0;  // that the client gave out, from that on
};

class TableWriter {
 public:
  TableWriter(Target& target, const Inventory& inventory, const LoadOptions& options);

  void add(const File& file, const Row& row);

  Written finish();

 private:
  // A file, or one array of it.
  struct Part {
    const File* file;
    std::string array;
    bool is_merged = false;
    bool is_numbered = false;
    Merged outcome{};
  };

  void begin_part(const File& file, const Row& row);
  [[nodiscard]] Pairing pairing_for(const Row& row) const;
  void check_algorithm(int algorithm);
  const std::string& origin_text(const Row& row);
  std::int64_t take_ids(std::int64_t count);
  void prune();

  Target* target_;
  const Inventory* inventory_;
  Merge merge_;
  std::string first_id_;
  bool prunes_;
  int algorithm_;
  std::vector<Part> parts_;
  std::string origin_text_;  // of the last row
  Written written_;
};

}  // namespace minima::cli
