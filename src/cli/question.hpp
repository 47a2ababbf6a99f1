// Turns a search's options into SQL.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "cli/commands.hpp"
#include "cli/database.hpp"

namespace minima::cli {

struct Source {
  std::string query;
  std::string named_table;  // for SQL; empty unless the rows come from a table with a column `name`
};

struct Question {
  Source source;
  std::optional<Source> against;
  std::string arguments;  // by name: the queries, and the other options that were given
};

// Also applies the settings among the options.
Question prepare_question(Database& database, const SearchOptions& options);

// The names of a source's rows.
class Names {
 public:
  Names(pqxx::transaction_base& transaction, const Source& source);

  [[nodiscard]] bool exist() const { return exist_; }
  // As a field of a CSV.
  [[nodiscard]] std::string field_of(const std::string& id) const;

 private:
  bool exist_;
  std::unordered_map<std::string, std::string> by_id_;
};

// Names and results come from one snapshot.
using Snapshot = pqxx::transaction<pqxx::repeatable_read>;

}  // namespace minima::cli
