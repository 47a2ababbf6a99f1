#include "cli/formats/fpcalc.hpp"

#include <algorithm>
#include <vector>

namespace minima::cli {
namespace {

bool begins(std::string_view line, std::string_view start) { return line.substr(0, start.size()) == start; }

}  // namespace

void read_fpcalc(std::string_view text, const std::string& name, const TakeRow& take) {
  constexpr std::string_view kFile = "FILE=";
  check_vector_size(text.size());
  if (text.find('\0') != std::string_view::npos) throw BadFile("it is not fpcalc's output as UTF-8 text");
  std::vector<Row> prints;
  std::string_view file;
  for (std::string_view rest = without_byte_order_mark(text); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (begins(line, kFile)) file = line.substr(kFile.size());
    if (begins(line, "FINGERPRINT=") || (begins(line, "{") && line.find("\"fingerprint\"") != std::string_view::npos)) {
      prints.push_back({file.empty() ? row_name(name, prints.size()) : std::string(file), line, Kind::fingerprints});
      file = {};
    }
  }
  if (prints.size() <= 1) prints = {{name, text, Kind::fingerprints}};
  std::for_each(prints.begin(), prints.end(), take);
}

}  // namespace minima::cli
