// Records with named fields, as CSV and JSON have them, and the rows that they become.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/formats/rows.hpp"

namespace minima::cli {

struct Field {
  enum class Type : std::uint8_t {
    null,
    cell,    // of a CSV
    string,  // this and the rest are JSON's
    word,    // a number, true or false
    nested,  // an array or an object
  };

  std::string key;
  Type type = Type::null;
  std::string text{};      // if nested, as JSON
  std::string as_array{};  // if nested, as PostgreSQL writes arrays
};

struct Record {
  std::uint64_t line = 0;  // where it starts
  std::vector<Field> fields;

  // Case counts only between keys that differ in nothing else. Null if there is none.
  [[nodiscard]] const Field* find(const std::string& key) const;
};

// Returning false ends the reading.
using TakeRecord = std::function<bool(const Record&)>;

// Reads a file from its start.
using ReadRecords = std::function<void(const TakeRecord&)>;

std::string json_string(std::string_view text);

// A row for each record. `name` is the file's.
void read_rows(const ReadRecords& read, const std::string& name, Reading& reading, const TakeRow& take);

}  // namespace minima::cli
