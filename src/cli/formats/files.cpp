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
#include "cli/formats/containers.hpp"
#include "cli/formats/csv.hpp"
#include "cli/formats/fpcalc.hpp"
#include "cli/formats/hdf5.hpp"
#include "cli/formats/json.hpp"
#include "cli/formats/npy.hpp"
#include "cli/formats/npz.hpp"
#include "cli/formats/text.hpp"
#include "cli/formats/vecs.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

std::shared_ptr<const char> map_file(const std::string& path, std::size_t size_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw BadFile(std::generic_category().message(errno));
  void* const memory = size_bytes == 0 ? nullptr : mmap(nullptr, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  const int problem = errno;
  close(file);
  if (memory == MAP_FAILED) throw BadFile(std::generic_category().message(problem));
  return {static_cast<const char*>(memory), [=](const char* /*start*/) { munmap(memory, size_bytes); }};
}

// Of each kind of file that was probably not meant as bytes, it names the first.
void warn_of_formats(const std::vector<const File*>& files) {
  const std::map<std::string, std::set<std::string>> extensions{
      {"Audio needs --format audio",
       {".aac", ".aif", ".aiff", ".ape", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma", ".wv"}},
      {"fpcalc's output needs --format fpcalc, and a table --format csv", {".fpcalc", ".text", ".txt"}}};
  for (const auto& advice : extensions) {
    const auto found = std::find_if(files.begin(), files.end(), [&](const File* file) {
      return advice.second.count(extension_of(file->name)) != 0;
    });
    if (found == files.end()) continue;
    warn(fmt::format("{} and any like it are loaded as their bytes. {}; --format bytes leaves out this warning.",
                     (*found)->name, advice.first));
  }
}

// Empty for a file that is to be taken for its bytes.
std::string format_of(const File& file, std::string_view bytes, const LoadOptions& options) {
  static const std::map<std::string, std::string> other_names{
      {"tsv", "csv"}, {"jsonl", "json"}, {"ndjson", "json"}, {"h5", "hdf5"}};
  const auto usual_name = [](const std::string& name) {
    return other_names.count(name) != 0 ? other_names.at(name) : name;
  };
  if (!options.format.empty()) return usual_name(options.format);
  if (starts_as_hdf5(bytes)) return "hdf5";
  if (!file.status) throw UsageError("stdin and pipes need --format");

  const bool is_gzipped = extension_of(file.name) == ".gz";
  const std::string extension = extension_of(is_gzipped ? std::filesystem::path(file.name).stem().string() : file.name);
  std::string format = usual_name(extension.substr(extension.empty() ? 0 : 1));
  if (format != "npy" && starts_as_npy(bytes)) throw BadFile("it is a NumPy array, so its name must end in .npy");
  if (format == "csv" || format == "json") return format;
  const bool is_array = std::count(kArrayFormats.begin(), kArrayFormats.end(), format) != 0;
  return is_array && !is_gzipped ? format : "";
}

Array parse_array(const std::string& format, std::string_view bytes) {
  static const std::map<std::string, Element> elements{{"fvecs", {'f', 4}}, {"bvecs", {'u', 1}}, {"ivecs", {'i', 4}},
                                                       {"fbin", {'f', 4}},  {"u8bin", {'u', 1}}, {"i8bin", {'i', 1}}};
  if (format == "npy") return parse_npy(bytes);
  return (ends(format, "vecs") ? parse_vecs : parse_bin)(bytes, elements.at(format), "." + format);
}

void read_file(const File& file, Reading& reading, const TakeRow& take) {
  const LoadOptions& options = reading.options;
  const std::size_t size_bytes = std::filesystem::file_size(file.path);
  const std::shared_ptr<const char> memory = map_file(file.path, size_bytes);
  const std::string_view bytes(memory.get(), size_bytes);
  if (options.format != "bytes") refuse_parquet(file, bytes);
  const std::string format = format_of(file, bytes, options);
  if (format.empty() || format == "bytes") {
    if (format.empty()) refuse_containers(file, bytes);
    check_vector_size(size_bytes);
    take({file.name, Naming::whole_file, plain_bytes(bytes, format.empty() ? Kind::files : Kind::bytes)});
  } else if (format == "csv") {
    read_rows(csv_records(file.path, reading), file.name, reading, take);
  } else if (format == "json") {
    read_rows(json_records(file.path, options.encoding, options.columns.data), file.name, reading, take);
  } else if (format == "fpcalc") {
    read_fpcalc(file, reading, take);
  } else if (format == "hdf5") {
    read_hdf5(file, options.array, take);
  } else if (format == "npz") {
    read_npz(file, options.array, take);
  } else {
    read_array(parse_array(format, bytes), file.name, take);
  }
}

}  // namespace

void read_files(const std::vector<const File*>& files, Reading& reading, const TakeFileRow& take) {
  if (reading.options.format == "audio") {
    read_audio(files, reading, take);
    return;
  }
  if (reading.options.format.empty()) warn_of_formats(files);
  for (const File* const file : files) {
    try {
      read_file(*file, reading, [&](const Row& row) { take(*file, row); });
    } catch (const BadFile& error) {
      throw BadFile(fmt::format("{}: {}", file->name, error.what()));
    }
  }
  if (reading.cut_fingerprints == 0) return;
  warn(fmt::format(
      "{} fingerprint{} cut short, and what comes later in the sound cannot be found. fpcalc stops after "
      "two minutes unless it is given -length 0. Run it again with that, or load the sound with --format audio.",
      reading.cut_fingerprints, reading.cut_fingerprints == 1 ? " is" : "s are"));
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

}  // namespace minima::cli
