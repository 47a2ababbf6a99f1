#include "cli/formats/text.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <optional>
#include <system_error>

#include "cli/formats/rows.hpp"
#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

constexpr std::size_t kTextBlockBytes = 1 << 16;

class Decoder {
 public:
  explicit Decoder(const std::string& encoding) : state_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(state_) == -1)
      throw UsageError(fmt::format("--encoding: {} is not among those that iconv -l lists", encoding));
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { iconv_close(state_); }

  // Moves whole characters from `bytes` to `text`. Returns false if it stopped at one that the encoding lacks.
  bool decode(std::string& bytes, std::string& text) {
    char* in = bytes.data();
    std::size_t in_left = bytes.size();
    int problem = E2BIG;
    while (problem == E2BIG) {
      std::array<char, 1024> block{};
      char* out = block.data();
      std::size_t out_left = block.size();
      problem = iconv(state_, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) ? errno : 0;
      text.append(block.data(), out);
    }
    bytes.erase(0, bytes.size() - in_left);
    return problem != EILSEQ;
  }

 private:
  iconv_t state_;
};

// Returns false at the end of the file.
bool append_block(gzFile file, std::string& bytes) {
  check_for_signal();
  const std::size_t before = bytes.size();
  bytes.resize(before + kTextBlockBytes);
  const int count = gzread(file, &bytes[before], kTextBlockBytes);
  int problem = Z_OK;
  gzerror(file, &problem);
  if (problem == Z_ERRNO) throw BadFile(std::generic_category().message(errno));
  if (problem != Z_OK) throw BadFile("its compressed data is truncated or damaged");
  bytes.resize(before + static_cast<std::size_t>(count));
  return count > 0;
}

class LineSplitter {
 public:
  explicit LineSplitter(const TakeLine& take) : take_(&take) {}

  std::string& text() { return text_; }
  [[nodiscard]] std::uint64_t next_number() const { return number_; }

  // Gives the lines that have ended. Returns false once no more are wanted.
  bool split(bool is_last) {
    constexpr std::string_view kMark = "\xef\xbb\xbf";
    std::size_t start = 0;
    for (; searched_ < text_.size(); ++searched_) {
      const char character = text_[searched_];
      if (character == '\0') throw at_line(number_, kNotUtf8);
      if (searched_ + 1 == text_.size()) {
        if (!is_last) break;  // after CR, the next block may bring LF
      } else if (character != '\n' && (character != '\r' || text_[searched_ + 1] == '\n')) {
        continue;
      }
      std::string_view line(&text_[start], searched_ + 1 - start);
      if (begins(line, kMark)) line.remove_prefix(kMark.size());  // of any line, since files get joined
      if (!(*take_)(line, number_++)) return false;
      start = searched_ + 1;
    }
    text_.erase(0, start);
    searched_ -= start;
    if (text_.size() > 4 * kMostVectorBytes) throw at_line(number_, "it is past the limit of 2 GB");
    return true;
  }

 private:
  const TakeLine* take_;
  std::string text_;
  std::size_t searched_ = 0;
  std::uint64_t number_ = 1;
};

}  // namespace

void read_lines(const std::string& path, const std::string& encoding, const TakeLine& take) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw BadFile(std::generic_category().message(errno));
  std::optional<Decoder> decoder;
  if (!encoding.empty()) decoder.emplace(encoding);
  LineSplitter lines(take);
  std::string undecoded;
  for (bool more = true; more;) {
    more = append_block(file.get(), decoder ? undecoded : lines.text());
    const bool is_valid = !decoder || (decoder->decode(undecoded, lines.text()) && (more || undecoded.empty()));
    if (!is_valid) lines.text() += ' ';  // so that a line end just before the fault counts
    if (!lines.split(is_valid && !more)) return;
    if (!is_valid) throw at_line(lines.next_number(), fmt::format("it is not text in {}; check --encoding", encoding));
  }
}

bool is_utf8(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 128; })) return true;
  static Decoder decoder("UTF-8");
  std::string bytes(text);
  std::string decoded;
  return decoder.decode(bytes, decoded) && bytes.empty();
}

void check_utf8(std::string_view text) {
  if (!is_utf8(text)) throw BadFile(std::string(kNotUtf8));
  if (text.find('\0') != std::string_view::npos) throw BadFile("PostgreSQL's text cannot hold the character U+0000");
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string excerpt(std::string_view text) { return fmt::format("'{}'", text.substr(0, 30)); }

}  // namespace minima::cli
