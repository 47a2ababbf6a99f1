#include "cli/vector_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <system_error>

#include "cli/npy.hpp"

namespace minima::cli {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

using TakeRow = std::function<void(std::uint64_t row, std::string_view bytes)>;

std::shared_ptr<const char> map_file(const std::filesystem::path& path, std::size_t size_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw BadFile(std::generic_category().message(errno));
  void* const memory = size_bytes == 0 ? nullptr : mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  const int problem = errno;
  close(file);
  if (memory == MAP_FAILED) throw BadFile(std::generic_category().message(problem));
  return {static_cast<const char*>(memory), [=](const char* /*start*/) { munmap(memory, size_bytes); }};
}

void check_vector_size(std::uint64_t size_bytes) {
  if (size_bytes > kMostVectorBytes) {
    throw BadFile(fmt::format("a vector of {} bytes is past the limit of {}", size_bytes, kMostVectorBytes));
  }
}

template <class T>
T number_at(const char* bytes, bool big_endian = false) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian) std::reverse(copy.begin(), copy.end());
  T number{};
  std::memcpy(&number, copy.data(), sizeof(T));
  return number;
}

double half_value(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

double float_at(const char* bytes, const NpyArray& array) {
  if (array.element_bytes == 2) return half_value(number_at<std::uint16_t>(bytes, array.big_endian));
  if (array.element_bytes == 4) return number_at<float>(bytes, array.big_endian);
  return number_at<double>(bytes, array.big_endian);
}

void append_float(std::string& vector, double value, std::uint64_t row) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) throw BadFile(fmt::format("row {} holds {}, which is not a finite float32", row, value));
  vector.append(reinterpret_cast<const char*>(&rounded), sizeof rounded);
}

void read_npy(std::string_view file, const TakeRow& take) {
  const NpyArray array = parse_npy(file);
  check_vector_size(array.row_elements * (array.is_float() ? sizeof(float) : 1));
  std::string vector;
  for (std::uint64_t row = 0; row < array.rows; ++row) {
    vector.clear();
    for (std::uint64_t i = 0; i < array.row_elements; ++i) {
      const char* const element = array.element(row, i);
      if (array.is_float()) {
        append_float(vector, float_at(element, array), row);
      } else {
        vector += *element;
      }
    }
    take(row, vector);
  }
}

// Each row is its number of dimensions as an int32, and then that many float32.
void read_fvecs(std::string_view file, const TakeRow& take) {
  if (file.size() < sizeof(std::int32_t)) throw BadFile(fmt::format("it is truncated: it has {} bytes", file.size()));
  const auto dimensions = number_at<std::int32_t>(&file.front());
  const std::uint64_t row_bytes = (std::uint64_t{1} + static_cast<std::uint32_t>(dimensions)) * sizeof(float);
  if (dimensions < 1 || row_bytes > kMostVectorBytes) {
    throw BadFile(fmt::format("it is not a .fvecs file: its first row claims {} dimensions", dimensions));
  }
  std::string vector;
  for (std::uint64_t row = 0; !file.empty(); ++row, file.remove_prefix(row_bytes)) {
    if (file.size() >= sizeof(std::int32_t) && number_at<std::int32_t>(&file.front()) != dimensions) {
      throw BadFile(fmt::format("row {} claims {} dimensions, but row 0 has {}", row,
                                number_at<std::int32_t>(&file.front()), dimensions));
    }
    if (file.size() < row_bytes) {
      throw BadFile(fmt::format("it is truncated: row {} has {} of its {} bytes", row, file.size(), row_bytes));
    }
    vector.clear();
    for (std::uint64_t at = sizeof(std::int32_t); at < row_bytes; at += sizeof(float)) {
      append_float(vector, number_at<float>(&file[at]), row);
    }
    take(row, vector);
  }
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

void read_vectors(const std::filesystem::path& path, const TakeVector& take) try {
  const std::size_t size_bytes = std::filesystem::file_size(path);
  const std::shared_ptr<const char> memory = map_file(path, size_bytes);
  const std::string_view file(memory.get(), size_bytes);
  const auto take_row = [&](std::uint64_t row, std::string_view bytes) {
    take(fmt::format("{}[{}]", path.string(), row), bytes);
  };

  const std::string extension = extension_of(path);
  if (extension == ".npy") {
    read_npy(file, take_row);
  } else if (extension == ".npz") {
    throw BadFile("it is an archive of arrays; write the one that you want with numpy.save");
  } else if (starts_as_npy(file)) {
    throw BadFile("it is a NumPy array, so its name must end in .npy");
  } else if (extension == ".fvecs") {
    read_fvecs(file, take_row);
  } else {
    check_vector_size(size_bytes);
    take(path, file);
  }
} catch (const BadFile& error) {
  throw BadFile(fmt::format("{}: {}", path.string(), error.what()));
}

}  // namespace minima::cli
