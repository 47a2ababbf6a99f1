// Turns a search's options into SQL.
#pragma once

#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/kinds.hpp"

namespace minima::cli {

// All names are as in SQL.
struct Table {
  std::string name;
  Columns columns;
  Kind kind;
  bool has_name;
  Description description;
  Column data;
  bool as_floats;  // the search reads the data as numbers, and not as bytes

  // SQL of the data column's type, as the functions of two vectors take it.
  [[nodiscard]] std::string operand(const std::string& sql) const;
  [[nodiscard]] std::string operand() const { return operand(columns.data); }
};

struct Source {
  std::string query;
  std::optional<Table> table{};
};

struct Question {
  Source source;
  std::optional<Source> against;
  std::string key_type;    // empty for integers
  SearchOptions options;   // with the defaults for fingerprints
  std::string all_prints;  // for audio: a query of id and data, as bytea, with the short ones too
  std::string arguments;   // by name: the queries, and the other options that were given

  [[nodiscard]] bool is_of_audio() const { return options.of_fingerprints && !options.vectors; }

  // Of the function, or of its twin for other keys.
  [[nodiscard]] std::string call_of(const std::string& function, const std::string& its_arguments) const;
  [[nodiscard]] std::string call_of(const std::string& function) const { return call_of(function, arguments); }
};

// SQL for a vector of uint8 as a float vector.
std::string uint8_as_floats(const std::string& bytes);

// The slicing and its options, by name, each after a comma.
std::string slice_arguments(Database& database, const SearchOptions& options);

// Refuses a search that does not suit what the tables hold. Also applies the settings among the options.
Question prepare_question(Database& database, Goal goal, SearchOptions options);

}  // namespace minima::cli
