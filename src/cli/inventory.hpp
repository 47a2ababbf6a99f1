// Which of a load's files the table has already, and which of its own have gone.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/formats/folders.hpp"
#include "cli/origin.hpp"
#include "cli/target.hpp"

namespace minima::cli {

// The rows that an earlier load made of one file, or of one array in it. They are known by their origin or, without
// that, by their names. A name alone does not prove which file they came from.
struct Loaded {
  std::string key;  // the value of Inventory::key_sql in these rows
  std::optional<Origin> origin;
  std::string name;  // of the file
  std::string array;
  bool is_whole_file = false;
  bool is_moved = false;
  bool takes_new_name = false;
};

struct Plan {
  std::vector<Loaded> loaded;
  bool is_unchanged = false;  // and so need not be read
};

class Inventory {
 public:
  Inventory(Target& target, const Listing& listing, const LoadOptions& options);

  [[nodiscard]] const Plan& plan_for(const File& file) const { return plans_[index_of(file)]; }
  [[nodiscard]] Origin origin_of(const File& file) const;

  // SQL for a row's key, of the table named t.
  [[nodiscard]] const std::string& key_sql() const { return key_sql_; }
  [[nodiscard]] bool has_rows_without_origin() const { return has_rows_without_origin_; }

  // Whether some of the table's rows are of files that have changed or gone, and so may have moved to another file.
  [[nodiscard]] bool has_loose_rows() const { return has_loose_rows_; }

  // The loaded files that are no longer there.
  [[nodiscard]] const std::vector<Loaded>& gone() const { return gone_; }

  // Those that are not here, but may be on another disk or machine, or were named from another folder.
  [[nodiscard]] const std::vector<Loaded>& not_found() const { return not_found_; }

  // Of the fingerprints that are not read again; 0 if unknown.
  [[nodiscard]] int algorithm() const { return algorithm_; }

 private:
  [[nodiscard]] std::size_t index_of(const File& file) const {
    return static_cast<std::size_t>(&file - listing_->files.data());
  }
  void index_files();
  void place(Loaded loaded);
  void settle_rivals(const File& file);
  void note_missing(Loaded loaded);
  [[nodiscard]] const File* moved_file(const Origin& origin) const;
  [[nodiscard]] const File* file_with_tail(const std::string& name) const;
  [[nodiscard]] bool is_in_folders(const std::string& path) const;
  [[nodiscard]] bool was_removed_nearby(const Origin& origin) const;
  [[nodiscard]] bool is_current(const Loaded& loaded, const File& file) const;
  void find_unchanged(const LoadOptions& options);

  const Listing* listing_;
  std::string options_;
  std::string key_sql_;
  std::vector<Plan> plans_;
  std::vector<Loaded> gone_;
  std::vector<Loaded> not_found_;
  bool has_rows_without_origin_ = false;
  bool has_loose_rows_ = false;
  bool names_are_paths_ = false;
  int algorithm_ = 0;

  std::map<FileIdentity, const File*> by_identity_;
  std::multimap<Serial, const File*> by_serial_;
  std::multimap<std::string, const File*> by_base_name_;
  std::vector<std::string> folders_;  // absolute, with a slash at the end
  std::map<std::string, std::set<std::string>>
      ways_;  // each folder above a path of the load, and its entries that lead there
};

}  // namespace minima::cli
