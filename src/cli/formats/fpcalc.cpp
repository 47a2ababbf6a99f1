#include "cli/formats/fpcalc.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "cli/formats/json.hpp"
#include "cli/formats/text.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

constexpr std::string_view kPrintKey = "FINGERPRINT=";

struct SavedPrint {
  std::uint64_t line = 0;
  std::string text;  // for minima.chromaprint
  std::string name;
  std::string duration;
};

std::vector<SavedPrint> json_prints(const File& file, const std::string& encoding) {
  std::vector<SavedPrint> prints;
  json_records(file.path, encoding, "fingerprint")([&](const Record& record) {
    const auto text_of = [&](const char* key) { return record.find(key) != nullptr ? record.find(key)->text : ""; };
    try {
      if (record.find("fingerprint") == nullptr) throw BadFile("it has no \"fingerprint\"");
      prints.push_back({record.line, text_of("fingerprint"), text_of("file"), text_of("duration")});
    } catch (const BadFile& error) {
      throw at_line(record.line, error.what());
    }
    return true;
  });
  return prints;
}

// A fingerprint's text goes on to the next key, since its line may have been wrapped.
std::vector<SavedPrint> keyed_prints(const File& file, const std::string& encoding) {
  std::vector<SavedPrint> prints;
  SavedPrint next;
  bool in_print = false;
  read_lines(file.path, encoding, [&](std::string_view line, std::uint64_t number) {
    const std::string_view text = trimmed(line);
    const std::string_view value = text.substr(text.find('=') + 1);
    if (begins(text, kPrintKey)) {
      prints.push_back({number, std::string(text) + '\n', next.name, next.duration});
      next = {};
      in_print = true;
    } else if (begins(text, "FILE=") || begins(text, "DURATION=")) {
      (begins(text, "FILE=") ? next.name : next.duration) = value;
      in_print = false;
    } else if (in_print && is_utf8(line)) {
      prints.back().text += line;
    }
    return true;
  });
  if (!next.duration.empty()) throw BadFile("it is truncated: its last DURATION has no FINGERPRINT");
  return prints;
}

bool is_compressed(std::string_view text) { return text.size() > 2 && (text[0] == 'A' || text[0] == 'B'); }

// The first byte of a compressed fingerprint is one less than its algorithm's number. A raw one does not tell.
int algorithm_of(std::string_view text) {
  if (begins(text, kPrintKey)) text = trimmed(text.substr(kPrintKey.size()));
  const std::size_t low_bits = is_compressed(text) ? std::string_view("AQgw").find(text[1]) : std::string_view::npos;
  if (low_bits == std::string_view::npos) return 0;
  const int algorithm = (4 * (text[0] - 'A')) + static_cast<int>(low_bits) + 1;
  return algorithm == 4 ? kUsualAlgorithm : algorithm;  // 4 is the usual one, with leading silence cut
}

// Lines of raw items that are cut to one width could be one fingerprint or several.
bool may_be_wrapped(const std::vector<SavedPrint>& lines) {
  const std::size_t width = lines.front().text.size();
  const bool are_even =
      std::all_of(lines.begin(), lines.end() - 1, [&](const auto& line) { return line.text.size() == width; });
  const bool is_usual_width = width >= 60 && width <= 256;
  return are_even && lines.back().text.size() <= width && lines[0].text != lines[1].text &&
         (is_usual_width || (width > 256 && lines.size() > 2 && lines.back().text.size() < width));
}

// As fpcalc -plain writes them, one to a line; or a single one over several lines.
std::vector<SavedPrint> plain_prints(const File& file, const std::string& encoding) {
  std::vector<SavedPrint> lines;
  read_lines(file.path, encoding, [&](std::string_view line, std::uint64_t number) {
    if (!trimmed(line).empty()) lines.push_back({number, std::string(trimmed(line)), "", ""});
    return true;
  });
  if (lines.size() < 2) return lines;
  const bool are_compressed = is_compressed(lines.front().text);
  const bool is_one = std::any_of(lines.begin(), lines.end(), [&](const SavedPrint& line) {
    return are_compressed ? algorithm_of(line.text) == 0 || line.text[2] != 'A'
                          : begins(line.text, ",") || ends(line.text, ",");
  });
  if (is_one) {
    for (auto line = lines.begin() + 1; line != lines.end(); ++line) lines.front().text += line->text;
    lines.resize(1);
  } else if (!are_compressed && may_be_wrapped(lines)) {
    throw at_line(lines[1].line,
                  "it may start a fingerprint, or go on with a wrapped one. Put FINGERPRINT= before each fingerprint");
  }
  return lines;
}

std::vector<SavedPrint> saved_prints(const File& file, const std::string& encoding) {
  enum class Form : std::uint8_t { plain, keyed, json } form = Form::plain;
  read_lines(file.path, encoding, [&](std::string_view line, std::uint64_t /*number*/) {
    if (begins(trimmed(line), kPrintKey)) form = Form::keyed;
    if (!begins(line, "FILE=") && line.find("\"fingerprint\"") != std::string_view::npos) form = Form::json;
    return form == Form::plain;
  });
  if (form == Form::json) return json_prints(file, encoding);
  if (form == Form::plain) return plain_prints(file, encoding);
  std::vector<SavedPrint> prints = keyed_prints(file, encoding);
  if (prints.size() == 1) prints.front().name.clear();
  return prints;
}

// Without a duration, only the exact length of fpcalc's default tells.
bool is_cut(const SavedPrint& print, std::size_t items) {
  constexpr std::size_t kTwoMinutesItems = 948;
  constexpr double kLeewaySeconds = 2;
  if (print.duration.empty()) return items == kTwoMinutesItems;
  const double seconds = (static_cast<double>(items) + kLeadInItems) / kItemsPerSecond;
  return seconds + kLeewaySeconds < std::strtod(print.duration.c_str(), nullptr);
}

}  // namespace

void read_fpcalc(const File& file, Reading& reading, const TakeRow& take) {
  const std::vector<SavedPrint> prints = saved_prints(file, reading.options.encoding);
  if (prints.empty()) {
    warn(file.name + " is left out: it is empty");
    ++reading.unreadable_files;
  }
  for (std::size_t i = 0; i < prints.size(); ++i) {
    const SavedPrint& print = prints[i];
    try {
      check_vector_size(print.text.size());
      check_utf8(print.text);
      const std::string items = reading.parse_fingerprint(print.text);
      Row row{print.name, Naming::given, fingerprint_value(items), "", print.line};
      if (print.name.empty()) {
        row.name = prints.size() == 1 ? file.name : row_name(file.name, i);
        row.naming = prints.size() == 1 ? Naming::whole_file : Naming::by_place;
      }
      row.algorithm = algorithm_of(print.text);
      reading.cut_fingerprints += is_cut(print, items.size() / 4) ? 1U : 0U;
      take(row);
    } catch (const BadFile& error) {
      throw at_line(print.line, error.what());
    }
  }
}

}  // namespace minima::cli
