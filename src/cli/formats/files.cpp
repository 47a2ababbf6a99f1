#include "cli/formats/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <system_error>

#include "cli/formats/audio.hpp"
#include "cli/formats/csv.hpp"
#include "cli/formats/fpcalc.hpp"
#include "cli/formats/npy.hpp"
#include "cli/formats/npz.hpp"
#include "cli/formats/vecs.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

namespace fs = std::filesystem;

void require_file(const fs::path& path) {
  std::error_code problem;
  if (fs::is_regular_file(path, problem)) return;
  throw BadFile(fmt::format("{}: {}", path.string(), problem ? problem.message() : "it is not a plain file"));
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  const auto options = fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator entry(folder, options), end; entry != end; ++entry) {
    if (entry->path().filename().string()[0] == '.') {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw BadFile(folder.string() + ": the folder has no files");
  std::sort(files.begin(), files.end());
  return files;
}

std::shared_ptr<const char> map_file(const std::filesystem::path& path, std::size_t size_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw BadFile(std::generic_category().message(errno));
  void* const memory = size_bytes == 0 ? nullptr : mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  const int problem = errno;
  close(file);
  if (memory == MAP_FAILED) throw BadFile(std::generic_category().message(problem));
  return {static_cast<const char*>(memory), [=](const char* /*start*/) { munmap(memory, size_bytes); }};
}

// Of each kind of file that was probably not meant as bytes, it names the first.
void warn_of_formats(const std::vector<std::string>& files) {
  const std::map<std::string, std::set<std::string>> extensions{
      {"Audio needs --format audio",
       {".aac", ".aif", ".aiff", ".ape", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma", ".wv"}},
      {"A table of ids and hex needs --format csv", {".csv", ".tsv"}},
      {"fpcalc's output needs --format fpcalc, and a table of ids and hex --format csv",
       {".fpcalc", ".json", ".jsonl", ".text", ".txt"}}};
  for (const auto& advice : extensions) {
    const auto found = std::find_if(files.begin(), files.end(), [&](const fs::path& file) {
      return advice.second.count(extension_of(extension_of(file) == ".gz" ? file.stem() : file)) != 0;
    });
    if (found == files.end()) continue;
    warn(fmt::format("{} and any like it are loaded as their bytes. {}; --format bytes leaves out this warning.",
                     *found, advice.first));
  }
}

void read_by_extension(const std::string& path, std::string_view file, const LoadOptions& options,
                       const TakeRow& take) {
  struct Format {
    Array (*parse)(std::string_view, Element, std::string_view);
    Element element;
  };
  static const std::map<std::string, Format> formats{
      {".fvecs", {parse_vecs, {'f', 4}}}, {".bvecs", {parse_vecs, {'u', 1}}}, {".ivecs", {parse_vecs, {'i', 4}}},
      {".fbin", {parse_bin, {'f', 4}}},   {".u8bin", {parse_bin, {'u', 1}}},  {".i8bin", {parse_bin, {'i', 1}}}};
  const std::string extension = extension_of(path);
  if (extension == ".npy") {
    read_array(parse_npy(file), path, take);
  } else if (starts_as_npy(file)) {
    throw BadFile("it is a NumPy array, so its name must end in .npy");
  } else if (extension == ".npz") {
    read_npz(path, options.array, take);
  } else if (const auto format = formats.find(extension); format != formats.end()) {
    read_array(format->second.parse(file, format->second.element, extension), path, take);
  } else {
    check_vector_size(file.size());
    take({path, file, Kind::files});
  }
}

void read_file(const std::string& path, const LoadOptions& options, const TakeRow& take) try {
  const std::size_t size_bytes = fs::file_size(path);
  const std::shared_ptr<const char> memory = map_file(path, size_bytes);
  const std::string_view file(memory.get(), size_bytes);
  if (options.format == "csv") {
    read_csv(path, options.columns, take);
  } else if (options.format == "fpcalc") {
    read_fpcalc(file, path, take);
  } else if (options.format == "bytes") {
    check_vector_size(size_bytes);
    take({path, file, Kind::bytes});
  } else {
    read_by_extension(path, file, options, take);
  }
} catch (const BadFile& error) {
  throw BadFile(fmt::format("{}: {}", path, error.what()));
}

}  // namespace

std::vector<std::string> files_of(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    const std::vector<fs::path> some = fs::is_directory(path) ? files_under(path) : std::vector<fs::path>{path};
    std::for_each(some.begin(), some.end(), require_file);
    files.insert(files.end(), some.begin(), some.end());
  }
  return files;
}

std::size_t read_files(const std::vector<std::string>& files, const LoadOptions& options, const TakeRow& take) {
  if (options.format == "audio") return read_audio(files, take);
  if (options.format.empty()) warn_of_formats(files);
  for (const std::string& file : files) read_file(file, options, take);
  return 0;
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

}  // namespace minima::cli
