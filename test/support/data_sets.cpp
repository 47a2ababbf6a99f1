#include "support/data_sets.hpp"

#include <filesystem>
#include <sstream>

#include "support/commands.hpp"

namespace minima::testing {
namespace {

constexpr const char* kFolder = "../shared/data/";

}  // namespace

bool has_data_sets() { return std::filesystem::exists(kFolder); }

std::string read_data_set(const std::string& name) {
  return output_of("gzip --decompress --force --stdout " + (kFolder + name));
}

std::vector<std::vector<std::string>> read_table(const std::string& name, char delimiter) {
  std::vector<std::vector<std::string>> rows;
  std::istringstream lines(read_data_set(name));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    if (line.size() <= 1) continue;
    std::istringstream cells(line + delimiter);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, delimiter);) rows.back().push_back(cell);
  }
  return rows;
}

Vectors read_vectors(const std::string& name) {
  Vectors vectors;
  for (const auto& row : read_table("slices/" + name + ".csv.gz")) {
    Vector data;
    for (std::size_t i = 2; i + 1 < row.back().size(); i += 2) {
      data.push_back(static_cast<std::uint8_t>(std::stoi(row.back().substr(i, 2), nullptr, 16)));
    }
    vectors.add(data);
  }
  return vectors;
}

}  // namespace minima::testing
