#include "cli/formats/containers.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/formats/files.hpp"
#include "cli/formats/rows.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

using namespace std::string_view_literals;

struct Container {
  std::string_view title;
  std::string_view signature;
  std::string_view extensions;  // each with a space after it
  std::string_view remedy;
  std::size_t signature_place = 0;
};

constexpr std::string_view kUnpack = "Unpack it first";
constexpr std::string_view kExport = "Export its rows as CSV or JSON lines";
constexpr std::string_view kSave = "Save its vectors with numpy.save";

constexpr std::array kContainers{
    Container{"an Arrow file", "ARROW1", ".arrow .arrows .feather ", kExport},
    Container{"an Avro file", "Obj\x01", ".avro ", kExport},
    Container{"an ORC file", "", ".orc ", kExport},
    Container{"an SQLite database", "SQLite format 3", "", kExport},
    Container{"a DuckDB database", "", ".duckdb ", kExport},
    Container{"a spreadsheet", "", ".xls .xlsx .ods ", kExport},
    Container{"a file of TensorFlow's records", "", ".tfrecord .tfrecords ", kExport},
    Container{"a file of tensors", "GGUF", ".safetensors .pt .pth ", kSave},
    Container{"a Python pickle", "", ".pkl .pickle .joblib ", kSave},
    Container{"a MATLAB file", "MATLAB ", "", kSave},
    Container{"a Faiss index", "", ".faiss ", kSave},
    Container{"a zip archive", "PK\x03\x04", "", "Unpack it first, or for NumPy's give --format npz"},
    Container{"a tar archive", "ustar", "", kUnpack, 257},
    Container{"a 7z archive", "7z\xbc\xaf\x27\x1c", "", kUnpack},
    Container{"compressed by gzip", "\x1f\x8b\x08", "", "Unpack it first, or give --format csv, json or fpcalc"},
    Container{"compressed by bzip2", "1AY&SY", "", kUnpack, 4},
    Container{"compressed by xz", "\xfd\x37zXZ\0"sv, "", kUnpack},
    Container{"compressed by zstd", "\x28\xb5\x2f\xfd", "", kUnpack},
    Container{"compressed by lz4", "\x04\x22\x4d\x18", "", kUnpack},
};

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char character : text) word += character == '\'' ? "'\\''" : std::string(1, character);
  return word + "'";
}

}  // namespace

bool starts_as_hdf5(std::string_view bytes) {
  // A block of the user's may come first.
  for (std::size_t place = 0; place < bytes.size(); place = std::max<std::size_t>(512, 2 * place)) {
    if (begins(bytes.substr(place), "\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

void refuse_parquet(const File& file, std::string_view bytes) {
  if (!(begins(bytes, "PAR1") && ends(bytes, "PAR1")) && extension_of(file.name) != ".parquet") return;
  throw BadFile(fmt::format(
      "it is a Parquet file. With the Python package pyarrow, this writes its rows as JSON lines, for a file or for "
      "minima load TABLE - --format json:\n"
      "python3 -c 'import json, sys, pyarrow.parquet as p; sys.stdout.writelines(json.dumps(r, default=str) + chr(10) "
      "for b in p.ParquetFile(sys.argv[1]).iter_batches(1000) for r in b.to_pylist())' {}",
      file.status ? shell_word(file.name) : "FILE"));
}

void refuse_containers(const File& file, std::string_view bytes) {
  const std::string extension = extension_of(file.name);
  for (const Container& container : kContainers) {
    const bool by_signature =
        !container.signature.empty() &&
        begins(bytes.substr(std::min(container.signature_place, bytes.size())), container.signature);
    if (by_signature || (!extension.empty() && container.extensions.find(extension + ' ') != std::string_view::npos)) {
      throw BadFile(
          fmt::format("it is {}. {}. --format bytes would load it as one row", container.title, container.remedy));
    }
  }
}

}  // namespace minima::cli
