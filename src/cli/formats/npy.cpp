#include "cli/formats/npy.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstring>
#include <map>
#include <set>

namespace minima::cli {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kLengthPlace = kNpyMagic.size() + 2;  // after the version

BadFile damaged_header() { return BadFile{"its .npy header is damaged"}; }

// Splits the file after its header, and returns that: a dictionary as Python writes it.
std::string_view take_header(std::string_view& file) {
  if (!starts_as_npy(file)) throw BadFile("it is not a .npy file: it does not start as numpy.save writes");
  const auto truncated = [] { return BadFile("it is truncated within its header"); };
  if (file.size() < kLengthPlace + sizeof(std::uint32_t)) throw truncated();
  const int version = static_cast<unsigned char>(file[kNpyMagic.size()]);
  if (version < 1 || version > 3)
    throw BadFile(fmt::format("it has version {} of the .npy format, not 1 to 3", version));

  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &file[kLengthPlace], length_bytes);
  file.remove_prefix(kLengthPlace + length_bytes);
  if (file.size() < length) throw truncated();
  const std::string_view header = file.substr(0, length);
  file.remove_prefix(length);
  return header;
}

// From the start of a key's value to the end of the header.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos) throw damaged_header();
  return header.substr(start);
}

// NumPy's other spellings of the types that are read. It writes none of them, but other programs do.
std::string_view usual_spelling(std::string_view kind) {
  static const std::map<std::string_view, std::string_view> spellings{
      {"B", "u1"},      {"uint8", "u1"},   {"ubyte", "u1"},  {"e", "f2"}, {"float16", "f2"}, {"half", "f2"},
      {"f", "f4"},      {"float32", "f4"}, {"single", "f4"}, {"d", "f8"}, {"float64", "f8"}, {"double", "f8"},
      {"float", "f8"},  {"b", "i1"},       {"int8", "i1"},   {"h", "i2"}, {"int16", "i2"},   {"H", "u2"},
      {"uint16", "u2"}, {"i", "i4"},       {"int32", "i4"},  {"I", "u4"}, {"uint32", "u4"},  {"q", "i8"},
      {"int64", "i8"},  {"Q", "u8"},       {"uint64", "u8"}};
  const auto found = spellings.find(kind);
  return found == spellings.end() ? kind : found->second;
}

Element element_of(std::string_view value) {
  static const std::set<std::string_view> readable{"u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"};
  const std::string_view type = value.substr(1, value.find(value[0], 1) - 1);
  const std::string_view kind = usual_spelling(type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0));
  if (kind == "b1") throw BadFile("its elements are booleans; make bytes of them with numpy.packbits(array, axis=-1)");
  if (readable.count(kind) == 0) {
    throw BadFile(fmt::format("its elements are {}, not integers or floats of up to 64 bits",
                              value[0] == '[' ? "records" : fmt::format("of type '{}'", type.substr(0, 20))));
  }
  return {kind[0], static_cast<std::uint64_t>(kind[1] - '0'), type[0] == '>'};
}

std::vector<std::uint64_t> shape_of(std::string_view value) {
  if (value[0] != '(' || value.find(')') == std::string_view::npos) throw damaged_header();
  std::vector<std::uint64_t> shape;
  for (std::size_t at = 1; value[at = value.find_first_not_of(", L", at)] != ')';) {
    const auto [end, problem] = std::from_chars(&value[at], value.data() + value.size(), shape.emplace_back());
    if (problem != std::errc()) throw damaged_header();
    at = static_cast<std::size_t>(end - value.data());
  }
  return shape;
}

}  // namespace

bool starts_as_npy(std::string_view file) { return file.substr(0, kNpyMagic.size()) == kNpyMagic; }

Array parse_npy(std::string_view file) {
  const std::string_view header = take_header(file);
  Array array{file, element_of(value_of(header, "descr"))};
  const std::vector<std::uint64_t> shape = shape_of(value_of(header, "shape"));
  if (shape.empty()) throw BadFile("it holds a single number, not vectors");

  std::uint64_t size_bytes = array.element.bytes;
  for (const std::uint64_t axis : shape) {
    if (__builtin_mul_overflow(size_bytes, axis, &size_bytes)) throw damaged_header();
  }
  if (size_bytes == 0) throw BadFile("its array is empty");
  if (file.size() != size_bytes) {
    throw BadFile(fmt::format("{}: its array needs {} bytes, and {} follow the header",
                              file.size() < size_bytes ? "it is truncated" : "it holds more than one array", size_bytes,
                              file.size()));
  }
  if (shape.size() > 1) array.rows = shape.front();
  if (value_of(header, "fortran_order")[0] == 'T') array.fortran_shape.assign(shape.begin() + 1, shape.end());
  array.row_elements = size_bytes / array.element.bytes / array.rows;
  return array;
}

std::string npy_header(std::uint64_t floats) {
  constexpr std::size_t kHeaderBytes = 128;
  std::string header(kNpyMagic);
  header += {1, 0, static_cast<char>(kHeaderBytes - kLengthPlace - 2), 0};
  header += fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},), }}", floats);
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

}  // namespace minima::cli
