#include "cli/origin.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <charconv>
#include <filesystem>
#include <vector>

#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    encoded += byte <= ' ' || byte > '~' || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, character);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16);
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::string digest_of(const std::string& text) {
  return fmt::format("{:x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace

std::optional<Origin> Origin::parse(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(' ', start);
    words.push_back(text.substr(start, end - start));
  }
  if (words.size() != 10 || words[0] != "1" || words[1].size() != 1) return std::nullopt;
  Origin origin{static_cast<Role>(words[1][0]),
                std::string(words[2]),
                0,
                0,
                std::string(words[5]),
                std::string(words[6]),
                std::string(words[7]),
                percent_decoded(words[8]),
                percent_decoded(words[9])};
  std::from_chars(words[3].data(), words[3].data() + words[3].size(), origin.algorithm);
  std::from_chars(words[4].data(), words[4].data() + words[4].size(), origin.inode);
  return origin;
}

std::string Origin::text() const {
  return fmt::format("1 {} {} {} {} {} {} {} {} {}", static_cast<char>(role), checksum, algorithm, inode, birth_stamp,
                     content_stamp, reading_stamp, percent_encoded(array), percent_encoded(path));
}

std::string as_second_row(const std::string& origin) { return fmt::format("overlay({} PLACING '2' FROM 3)", origin); }
std::string is_second_row(const std::string& origin) { return origin + " LIKE '1 2 %'"; }

Serial serial_of(const FileStatus& status) {
  return {status.identity.second, digest_of(std::to_string(status.born_ns))};
}

std::string content_stamp_of(const FileStatus& status) {
  return digest_of(fmt::format("{} {}", status.size_bytes, status.modified_ns));
}

std::string reading_stamp_of(const FileStatus& status, const std::string& options) {
  return digest_of(fmt::format("{} {}", status.changed_ns, options));
}

bool is_clients_table(const Description& table, const Columns& sql_names) {
  const std::vector<Column>& columns = table.columns;
  return columns.size() >= 3 && columns[0].sql_name == sql_names.id && columns[1].sql_name == sql_names.name &&
         columns[2].sql_name == sql_names.data && columns[1].type == "text" && kind_in(columns[2].comment) &&
         (!columns[0].has_default || table.find(kOriginColumn) != nullptr);
}

bool starts_with_folder(const std::string& name) {
  std::error_code ignored;
  const std::size_t slash = name.find('/');
  return slash != std::string::npos && std::filesystem::is_directory(name.substr(0, slash + 1), ignored);
}

std::string path_tail(const std::string& name) {
  std::string tail = std::filesystem::path(name).lexically_normal();
  while (begins(tail, "../")) tail.erase(0, 3);
  return tail;
}

}  // namespace minima::cli
