#include "cli/formats/npz.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zip.h>

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "cli/formats/npy.hpp"
#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(const std::string& path) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw BadFile("it is not a whole archive as numpy.savez writes: " + cause);
}

std::vector<std::string> array_names(zip_t* archive) {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    const char* const name = zip_get_name(archive, static_cast<zip_uint64_t>(i), 0);
    if (name == nullptr) throw BadFile(zip_strerror(archive));
    if (std::filesystem::path entry(name); entry.extension() == ".npy") names.push_back(entry.replace_extension());
  }
  if (names.empty()) throw BadFile("it holds no arrays");
  return names;
}

std::string unzipped(zip_t* archive, const std::string& name) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen(archive, name.c_str(), 0), zip_fclose);
  if (!entry) throw BadFile(zip_strerror(archive));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const zip_int64_t count = zip_fread(entry.get(), block.data(), block.size())) {
    if (count < 0) throw BadFile(fmt::format("it is damaged: {}", zip_file_strerror(entry.get())));
    bytes.append(block.data(), static_cast<std::size_t>(count));
    check_for_signal();
  }
  return bytes;
}

}  // namespace

void read_npz(const File& file, const std::string& chosen, const TakeRow& take) {
  const Archive archive = open_archive(file.path);
  std::vector<std::string> names = array_names(archive.get());
  const std::string choices = fmt::format("choose with --array among {}", fmt::join(names, ", "));
  if (!chosen.empty()) {
    if (std::count(names.begin(), names.end(), chosen) == 0)
      throw BadFile("it has no array " + chosen + "; " + choices);
    names = {chosen};
  }
  std::optional<std::tuple<char, std::uint64_t, std::uint64_t>> first_form;
  for (const std::string& name : names) {
    try {
      const std::string bytes = unzipped(archive.get(), name + ".npy");
      Array array = parse_npy(bytes);
      array.name = name;
      const std::tuple form(array.element.type, array.element.bytes, array.row_elements);
      if (!first_form) first_form = form;
      if (form != first_form) throw BadFile("its rows differ in type or length from those of " + names.front());
      read_array(array, names.size() == 1 ? file.name : fmt::format("{}:{}", file.name, name), take);
    } catch (const BadFile& error) {
      throw BadFile(fmt::format("array {}: {}{}", name, error.what(), names.size() == 1 ? "" : "; " + choices));
    }
  }
}

}  // namespace minima::cli
