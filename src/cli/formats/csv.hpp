// A CSV of ids and hexadecimal data.
#pragma once

#include <string>

#include "cli/commands.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// It has a header with the names in `columns`, or else two columns: the id and the data.
void read_csv(const std::string& path, const Columns& columns, const TakeRow& take);

}  // namespace minima::cli
