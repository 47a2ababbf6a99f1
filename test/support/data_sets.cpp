#include "support/data_sets.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace minima::testing {
namespace {

constexpr const char* kFolder = "../shared/data/";

}  // namespace

bool has_data_sets() { return std::filesystem::exists(kFolder); }

std::string read_data_set(const std::string& name) {
  const std::string command = "gzip --decompress --force --stdout " + (kFolder + name);
  // NOLINTNEXTLINE(bugprone-command-processor): the names are ours
  const std::unique_ptr<FILE, int (*)(FILE*)> gzip(popen(command.c_str(), "r"), pclose);
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (gzip && std::feof(gzip.get()) == 0 && std::ferror(gzip.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), gzip.get()));
  }
  if (text.empty()) throw std::runtime_error("cannot read " + name);
  return text;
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

}  // namespace minima::testing
