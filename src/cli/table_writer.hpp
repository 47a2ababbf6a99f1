// Adds the rows of a load to a table, in one transaction.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <pqxx/pqxx>
#include <string>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

class TableWriter {
 public:
  // Checks the table if it exists. Otherwise the first row makes it, since a file's ids decide the type of its own.
  TableWriter(Database& database, const LoadOptions& options);

  void add(const Row& row);

  // Returns a sentence that says what was loaded.
  std::string commit();

 private:
  void create(std::string_view first_id);
  void inspect();
  void begin(const Row& first);
  void check_text(std::string_view text) const;
  void note_kind(Kind kind);
  std::string id_of(const Row& row);
  void insert_fingerprint(const std::string& id, const Row& row);

  // Names, as SQL.
  std::string table_;
  Columns columns_;

  std::string first_id_;
  std::string encoding_;
  pqxx::work transaction_;

  bool exists_ = false;
  bool has_name_ = false;
  bool has_integer_ids_ = false;
  bool is_owner_ = false;
  bool has_comment_ = false;
  std::optional<Kind> kind_;  // none for a table that another program made

  bool writes_id_ = false;
  std::string written_columns_;
  std::unique_ptr<pqxx::stream_to> copy_;
  std::optional<std::int64_t> next_id_;  // none where the files have ids, or the table gives them
  std::int64_t rows_ = 0;
};

}  // namespace minima::cli
