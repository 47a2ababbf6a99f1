// Public data sets with known answers. They lie beside the checkout, and whatever needs them is skipped without them.
#pragma once

#include <string>
#include <vector>

#include "support/vectors.hpp"

namespace minima::testing {

bool has_data_sets();

// The contents of a file, such as "graphs/wiki-vote.csv.gz", unzipped.
std::string read_data_set(const std::string& name);

// The lines after the first, each split at the delimiter. No cell of these files is quoted.
std::vector<std::vector<std::string>> read_table(const std::string& name, char delimiter = ',');

// The data of a table in slices/, such as "music". It is the last column, as \x and hex digits.
Vectors read_vectors(const std::string& name);

}  // namespace minima::testing
