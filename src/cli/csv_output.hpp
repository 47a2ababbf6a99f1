// What the client needs to print rows as CSV.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "cli/question.hpp"

namespace minima::cli {

// Text of the user's as a field that a spreadsheet does not take for a formula.
std::string text_field(std::string_view text);

// A number or a uuid stays bare, and any other id is text.
std::string id_field(std::string_view id);

// The names of a source's rows.
class Names {
 public:
  Names(pqxx::transaction_base& transaction, const Source& source);

  [[nodiscard]] bool exist() const { return exist_; }
  [[nodiscard]] std::string field_of(const std::string& id) const;

 private:
  bool exist_;
  std::unordered_map<std::string, std::string> by_id_;
};

// Names and results come from one snapshot.
using Snapshot = pqxx::transaction<pqxx::repeatable_read>;

}  // namespace minima::cli
