// The table of a load: its columns, its ids and the kind of its data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/copy_stream.hpp"
#include "cli/database.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// Holds the load's one transaction. All names are as in SQL.
class Target {
 public:
  // Checks the table if it exists. Otherwise create() makes it, since a file's ids decide the type of its own.
  Target(Database& database, const LoadOptions& options);

  void create(std::string_view first_id);

  CopyStream& copy() { return copy_; }
  pqxx::work& transaction() { return copy_.finish(); }
  pqxx::result run(const std::string& sql);

  [[nodiscard]] const std::string& name() const { return table_; }
  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const DataColumn& data_column() const { return data_column_; }
  [[nodiscard]] std::vector<FurtherColumn> further_columns() const;

  [[nodiscard]] bool exists() const { return !description_.columns.empty(); }
  [[nodiscard]] bool has_names() const { return has_names_; }
  [[nodiscard]] bool has_origins() const { return has_origins_; }
  [[nodiscard]] bool has_integer_ids() const { return has_integer_ids_; }
  [[nodiscard]] bool can_number_rows() const;

  // The first integer id that the table has never had.
  std::int64_t first_free_id();

  // An id of a file, for the column. Throws BadFile if that would not keep it as it is written.
  std::string id_text(std::string_view id);

  // Throws BadFile if the table cannot hold that beside the rest.
  void note_kind(Kind kind);

  // Comes before any row is deleted, so that its id is not given out again.
  void move_sequence();

  void commit();

 private:
  void inspect();
  void check_sequence_privilege();

  std::string table_;
  Columns columns_;
  pqxx::work transaction_;
  CopyStream copy_;

  Description description_;
  DataColumn data_column_;
  bool is_new_ = false;
  bool has_names_ = false;
  bool has_origins_ = false;
  bool has_integer_ids_ = false;
  bool may_get_comment_ = false;
  bool has_date_order_ = false;
  std::string sequence_;      // of the ids, if they have one
  std::optional<Kind> kind_;  // none for a table that another program made
};

}  // namespace minima::cli
