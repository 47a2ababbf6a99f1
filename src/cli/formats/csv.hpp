// The records of a CSV.
#pragma once

#include <string>

#include "cli/formats/records.hpp"

namespace minima::cli {

// It has a header with the name of the data column, or else two columns: the id and the data.
ReadRecords csv_records(const std::string& path, const Reading& reading);

}  // namespace minima::cli
