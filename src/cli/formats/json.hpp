// The records of JSON lines, or of a JSON array.
#pragma once

#include <string>

#include "cli/formats/records.hpp"

namespace minima::cli {

// Each object is a record, and so is each array of numbers, as the one field `bare_key`. They follow each other, or
// stand in an array. One record at a time is held in memory.
ReadRecords json_records(const std::string& path, const std::string& encoding, const std::string& bare_key);

}  // namespace minima::cli
