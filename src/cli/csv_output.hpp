// What the client needs to print rows as CSV.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cli/question.hpp"

namespace minima::cli {

inline bool starts_as_formula(std::string_view text) { return text.find_first_of("=+-@\t\r") == 0; }

// Text of the user's as a field that a spreadsheet does not take for a formula.
std::string text_field(std::string_view text);

// A number or a uuid stays bare, and any other id is text.
std::string id_field(std::string_view id);

// The columns for audio that give a result's offsets and lengths in seconds.
class Times {
 public:
  // `columns` are the result's.
  Times(const Question& question, const std::vector<std::string>& columns);

  // Each field has a comma before it.
  [[nodiscard]] const std::string& titles() const { return titles_; }
  [[nodiscard]] std::string fields_of(const pqxx::result& result, std::size_t row) const;

 private:
  std::string titles_;
  std::vector<std::string> of_bytes_;
};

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
