// Turns a search's options into SQL.
#pragma once

#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/database.hpp"

namespace minima::cli {

struct Source {
  std::string query;
  std::string names_query{};  // of ids and names; empty unless the rows come from a table that has names
  bool holds_fingerprints = false;
};

struct Question {
  Source source;
  std::optional<Source> against;
  std::string key_type;   // empty for integers
  std::string metric;     // empty for the function's default
  std::string arguments;  // by name: the queries, and the other options that were given

  // Of the function, or of its twin for other keys.
  [[nodiscard]] std::string call_of(const std::string& function) const;
};

// Refuses a search that does not suit what the tables hold. Also applies the settings among the options.
Question prepare_question(Database& database, Goal goal, SearchOptions options);

}  // namespace minima::cli
