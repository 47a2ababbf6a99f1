#include "cli/inventory.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

namespace fs = std::filesystem;

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

// A key is the origin, or else a space and the name without its [0]. That stays on a file that is really called so.
std::string key_sql_for(Target& target, const Listing& listing) {
  std::string named = "NULL";
  if (target.has_names()) {
    std::string real_names = "''";
    for (const File& file : listing.files) {
      if (ends(file.name, "]")) real_names += ", " + target.transaction().quote(base_name(file.name));
    }
    named = fmt::format(
        "' ' || CASE WHEN right({0}, 1) <> ']' OR split_part({0}, '/', -1) IN ({1}) THEN {0} "
        "ELSE regexp_replace({0}, '[[][0-9]+[]]$', '') END",
        fmt::format(R"((t.{}::text COLLATE "C"))", target.columns().name), real_names);
  }
  return fmt::format(R"((coalesce({}, {}) COLLATE "C"))",
                     target.has_origins() ? fmt::format("t.{}", kOriginColumn) : "NULL::text", named);
}

Loaded loaded_from(const std::string& key, const std::string& least_name) {
  Loaded loaded{key, Origin::parse(key), "", ""};
  if (loaded.origin) {
    loaded.is_whole_file = loaded.origin->role == Origin::Role::whole_file;
    loaded.name = loaded.is_whole_file && !least_name.empty() ? least_name : loaded.origin->path;
    loaded.array = loaded.origin->array;
    return loaded;
  }
  loaded.name = key.substr(1);
  loaded.is_whole_file = loaded.name == least_name;
  constexpr std::string_view kArchive = ".npz";
  if (const std::size_t end = lower_case(loaded.name).rfind(".npz:");
      end != std::string::npos && !loaded.is_whole_file) {
    loaded.array = loaded.name.substr(end + kArchive.size() + 1);
    loaded.name.resize(end + kArchive.size());
  }
  return loaded;
}

bool share_file_system(const fs::path& first, const fs::path& second) {
  struct stat a{};
  struct stat b{};
  return stat(first.c_str(), &a) == 0 && stat(second.c_str(), &b) == 0 && a.st_dev == b.st_dev;
}

}  // namespace

Inventory::Inventory(Target& target, const Listing& listing, const LoadOptions& options)
    : listing_(&listing), key_sql_(key_sql_for(target, listing)), plans_(listing.files.size()) {
  const Columns& columns = options.columns;
  options_ = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", options.format, options.array, options.encoding,
                         options.first_id, columns.id, columns.name, columns.data);
  if (!options.has_fingerprints()) {
    for (const FurtherColumn& column : target.further_columns()) options_ += '\n' + column.name;
  }
  if (!target.exists()) return;
  has_rows_without_origin_ = !target
                                  .run(fmt::format("SELECT FROM {} WHERE {} IS NULL LIMIT 1", target.name(),
                                                   target.has_origins() ? kOriginColumn : "NULL"))
                                  .empty();
  index_files();
  if (by_identity_.empty() || !(target.has_names() || target.has_origins())) return;
  if (is_clients_table(target.description(), target.columns())) {
    const std::optional<Kind> kind = kind_in(target.description().columns[2].comment);
    names_are_paths_ = kind == Kind::files || kind == Kind::fingerprints;
  }
  const std::string query =
      fmt::format(R"(SELECT {0}, min({1}::text COLLATE "C") FROM {2} AS t WHERE length({0}) > 1 GROUP BY 1)", key_sql_,
                  target.has_names() ? target.columns().name : "NULL", target.name());
  read_batches(target.transaction(), query, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) place(loaded_from(row[0].c_str(), row[1].c_str()));
  });
  for (const File& file : listing.files) settle_rivals(file);
  find_unchanged(options);
  for (std::vector<Loaded>* const files : {&gone_, &not_found_})
    std::sort(files->begin(), files->end(), [](const Loaded& a, const Loaded& b) { return a.name < b.name; });
  has_loose_rows_ = !gone_.empty() || std::any_of(plans_.begin(), plans_.end(), [](const Plan& plan) {
    return !plan.is_unchanged && !plan.loaded.empty();
  });
}

Origin Inventory::origin_of(const File& file) const {
  const FileStatus status = file.status.value_or(FileStatus{});
  return {Origin::Role::part_of_file,
          "",
          0,
          status.identity.second,
          serial_of(status).second,
          content_stamp_of(status),
          reading_stamp_of(status, options_),
          "",
          std::filesystem::canonical(file.path)};
}

void Inventory::index_files() {
  const auto note_ways = [&](const std::string& given) {
    for (fs::path path = fs::canonical(given); path.has_relative_path(); path = path.parent_path()) {
      if (!ways_[path.parent_path()].insert(path.filename()).second) break;
    }
  };
  for (const std::string& folder : listing_->folders) {
    folders_.push_back(fs::canonical(folder) / "");
    folders_.push_back(fs::path(absolute_path(folder)) / "");
    note_ways(folder);
  }
  for (const File& file : listing_->files) {
    if (!file.status) continue;
    by_identity_.emplace(file.status->identity, &file);
    by_serial_.emplace(serial_of(*file.status), &file);
    by_base_name_.emplace(base_name(file.name), &file);
    if (!is_in_folders(file.path)) note_ways(file.path);
  }
}

// Rows follow their file when it is moved, even if another file has taken its path.
void Inventory::place(Loaded loaded) {
  if (loaded.origin && loaded.origin->role == Origin::Role::second_row) return;
  const std::string path = loaded.origin ? loaded.origin->path : loaded.name;
  const std::optional<FileStatus> status = status_of(path);
  const bool has_left = !status && is_missing(path);
  const File* file = nullptr;
  if (loaded.origin) {
    if (!status || serial_of(*status) != loaded.origin->serial()) file = moved_file(*loaded.origin);
  } else if (has_left && !(starts_with_folder(path) && is_in_folders(path))) {
    file = file_with_tail(path);
  }
  loaded.is_moved = file != nullptr;
  // A name that the user has set in place of the path stays.
  loaded.takes_new_name = loaded.is_moved && loaded.is_whole_file &&
                          (loaded.name.find('/') != std::string::npos || loaded.name == base_name(path));
  if (file == nullptr && status && by_identity_.count(status->identity) != 0) file = by_identity_[status->identity];
  if (file != nullptr) {
    plans_[index_of(*file)].loaded.push_back(std::move(loaded));
    return;
  }
  if (loaded.origin && loaded.origin->algorithm != 0) algorithm_ = loaded.origin->algorithm;
  if (has_left) note_missing(std::move(loaded));
}

// The rows of several files lead to one if it was moved or linked over the others. Those have gone.
void Inventory::settle_rivals(const File& file) {
  std::vector<Loaded>& claims = plans_[index_of(file)].loaded;
  if (claims.size() < 2 || !file.status) return;
  const auto likeness = [status = *file.status](const Origin& origin) {
    return std::pair(origin.serial() == serial_of(status), origin.content_stamp == content_stamp_of(status));
  };
  const std::vector<Loaded> all = std::exchange(claims, {});
  for (const Loaded& loaded : all) {
    const bool is_displaced = std::any_of(all.begin(), all.end(), [&](const Loaded& rival) {
      return loaded.origin && rival.origin && rival.array == loaded.array &&
             rival.origin->serial() != loaded.origin->serial() && likeness(*rival.origin) >= likeness(*loaded.origin);
    });
    if (!is_displaced) {
      claims.push_back(loaded);
    } else if (loaded.origin) {
      (is_in_folders(loaded.origin->path) ? gone_ : not_found_).push_back(loaded);
    }
  }
}

// A name without an origin may be a title. As a path, it may have been given in any folder, unless it starts with one
// that is here; "./" does not count.
void Inventory::note_missing(Loaded loaded) {
  const std::string& name = loaded.name;
  if (loaded.origin) {
    const bool has_gone = is_in_folders(loaded.origin->path) || was_removed_nearby(*loaded.origin);
    (has_gone ? gone_ : not_found_).push_back(std::move(loaded));
  } else if (starts_with_folder(fs::path(name).lexically_normal()) && is_in_folders(name)) {
    gone_.push_back(std::move(loaded));
  } else if (name != "stdin" && (names_are_paths_ || !loaded.is_whole_file || starts_with_folder(name))) {
    not_found_.push_back(std::move(loaded));
  }
}

// Whether the file, or a folder above it, was removed from beside the load's paths or the folders above those. An
// unplugged disk and another machine's files are missing too, but from a folder that the user may not write, or that is
// on another file system. And if a folder above was only renamed, the file is still found below that.
bool Inventory::was_removed_nearby(const Origin& origin) const {
  fs::path removed = origin.path;
  while (removed.has_relative_path() && is_missing(removed.parent_path())) removed = removed.parent_path();
  const fs::path folder = removed.parent_path();
  const auto ways = ways_.find(folder);
  if (ways == ways_.end() || !folder.has_relative_path() || access(folder.c_str(), W_OK) != 0) return false;
  if (removed == origin.path) return true;
  return std::all_of(ways->second.begin(), ways->second.end(), [&](const std::string& entry) {
    const std::optional<FileStatus> status =
        status_of(folder / entry / fs::path(origin.path).lexically_relative(removed));
    return share_file_system(folder, folder / entry) && (!status || serial_of(*status) != origin.serial());
  });
}

// Without a time of birth, the serial may be that of a deleted file.
const File* Inventory::moved_file(const Origin& origin) const {
  for (auto [entry, end] = by_serial_.equal_range(origin.serial()); entry != end; ++entry) {
    const std::optional<FileStatus>& status = entry->second->status;
    if (status && (status->born_ns != 0 || content_stamp_of(*status) == origin.content_stamp)) return entry->second;
  }
  return nullptr;
}

// Of several, the one with the shortest path.
const File* Inventory::file_with_tail(const std::string& name) const {
  if (begins(name, "/")) return nullptr;
  const File* best = nullptr;
  for (auto [entry, end] = by_base_name_.equal_range(base_name(name)); entry != end; ++entry) {
    const File* const file = entry->second;
    if (ends(absolute_path(file->path), '/' + path_tail(name)) &&
        (best == nullptr || file->path.size() < best->path.size()))
      best = file;
  }
  return best;
}

bool Inventory::is_in_folders(const std::string& path) const {
  const std::string whole = absolute_path(path);
  return std::any_of(folders_.begin(), folders_.end(),
                     [&](const std::string& folder) { return begins(whole, folder); });
}

bool Inventory::is_current(const Loaded& loaded, const File& file) const {
  if (!loaded.origin || !file.status || loaded.is_moved) return false;
  const Origin& origin = *loaded.origin;
  const FileStatus& status = *file.status;
  return origin.serial() == serial_of(status) && origin.content_stamp == content_stamp_of(status) &&
         origin.reading_stamp == reading_stamp_of(status, options_);
}

// --first-id numbers the rows of all files in turn, so either all are read or none.
void Inventory::find_unchanged(const LoadOptions& options) {
  for (const File& file : listing_->files) {
    Plan& plan = plans_[index_of(file)];
    std::map<std::string, bool> are_current;  // the rows of each array
    bool may_have_second_rows = false;        // which only reading the file tells
    for (const Loaded& loaded : plan.loaded) {
      may_have_second_rows |= !loaded.origin && loaded.is_whole_file;
      if (loaded.origin) are_current.emplace(loaded.array, true).first->second &= is_current(loaded, file);
    }
    plan.is_unchanged =
        !(options.prune && may_have_second_rows) &&
        std::any_of(are_current.begin(), are_current.end(), [](const auto& array) { return array.second; });
  }
  const bool are_all_unchanged =
      std::all_of(plans_.begin(), plans_.end(), [](const Plan& plan) { return plan.is_unchanged; });
  for (Plan& plan : plans_) {
    if (!options.first_id.empty()) plan.is_unchanged = are_all_unchanged;
    for (const Loaded& loaded : plan.loaded) {
      if (plan.is_unchanged && loaded.origin && loaded.origin->algorithm != 0) algorithm_ = loaded.origin->algorithm;
    }
  }
}

}  // namespace minima::cli
