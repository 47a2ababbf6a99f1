#include "cli/csv_output.hpp"

#include <fmt/core.h>

#include <map>

namespace minima::cli {

std::string text_field(std::string_view text) {
  std::string field = starts_as_formula(text) ? "\"'" : "\"";
  for (const char character : text) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

std::string id_field(std::string_view id) {
  const char* const plain = id.substr(0, 1) == "-" ? "0123456789." : "0123456789.abcdef-";
  const bool is_plain = !id.empty() && id.find_first_not_of(plain, id[0] == '-' ? 1 : 0) == std::string_view::npos;
  return is_plain ? std::string(id) : text_field(id);
}

Times::Times(const Question& question, const std::vector<std::string>& columns) {
  static const std::map<std::string, std::string> titles{
      {"offset_a", ",seconds_a"}, {"offset_b", ",seconds_b"}, {"length", ",seconds"}};
  for (const std::string& column : columns) {
    if (!question.is_of_audio() || titles.count(column) == 0) continue;
    titles_ += titles.at(column);
    of_bytes_.push_back(column);
  }
}

std::string Times::fields_of(const pqxx::result& result, std::size_t row) const {
  constexpr double kBytesPerSecond = 4 * 11025 / (4096.0 / 3);
  std::string fields;
  for (const std::string& column : of_bytes_) {
    fields +=
        fmt::format(",{:.1f}", result[static_cast<pqxx::result::size_type>(row)][column].as<int>() / kBytesPerSecond);
  }
  return fields;
}

Names::Names(pqxx::transaction_base& transaction, const Source& source)
    : exist_(source.table && source.table->has_name) {
  if (!source.table || !exist_) return;
  const Table& table = *source.table;
  read_batches(transaction, "SELECT " + table.columns.id + ", " + table.columns.name + " FROM " + table.name, 10'000,
               [&](const pqxx::result& batch) {
                 for (const auto& row : batch) by_id_.emplace(row[0].c_str(), row[1].c_str());
               });
}

std::string Names::field_of(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() || found->second.empty() ? "" : text_field(found->second);
}

}  // namespace minima::cli
