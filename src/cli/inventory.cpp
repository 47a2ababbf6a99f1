#include "cli/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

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

Loaded loaded_from(const std::string& key, const std::string& least_name, std::int64_t rows) {
  Loaded loaded{key, Origin::parse(key), "", "", rows};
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

}  // namespace

Inventory::Inventory(Target& target, const Listing& listing, const LoadOptions& options)
    : listing_(&listing), key_sql_(key_sql_for(target, listing)), plans_(listing.files.size()) {
  const Columns& columns = options.columns;
  options_ = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", options.format, options.array, options.encoding, columns.id,
                         columns.name, columns.data);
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
  const std::string query =
      fmt::format(R"(SELECT {0}, min({1}::text COLLATE "C"), count(*) FROM {2} AS t WHERE length({0}) > 1 GROUP BY 1)",
                  key_sql_, target.has_names() ? target.columns().name : "NULL", target.name());
  read_batches(target.transaction(), query, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) place(loaded_from(row[0].c_str(), row[1].c_str(), row[2].as<std::int64_t>()));
  });
  find_unchanged(!options.first_id.empty());
  std::sort(gone_.begin(), gone_.end(), [](const Loaded& a, const Loaded& b) { return a.name < b.name; });
}

Origin Inventory::origin_of(const File& file) const {
  const FileStatus status = file.status.value_or(FileStatus{});
  return {Origin::Role::part_of_file,
          "",
          0,
          status.identity.second,
          content_stamp_of(status),
          reading_stamp_of(status, options_),
          "",
          std::filesystem::canonical(file.path)};
}

void Inventory::index_files() {
  for (const File& file : listing_->files) {
    if (!file.status) continue;
    by_identity_.emplace(file.status->identity, &file);
    by_inode_.emplace(file.status->identity.second, &file);
    by_base_name_.emplace(base_name(file.name), &file);
  }
  for (const std::string& folder : listing_->folders) {
    folders_.push_back(std::filesystem::canonical(folder) / "");
    folders_.push_back(std::filesystem::path(absolute_path(folder)) / "");
  }
}

void Inventory::place(Loaded loaded) {
  if (loaded.origin && loaded.origin->role == Origin::Role::second_row) return;
  const std::string path = loaded.origin ? loaded.origin->path : loaded.name;
  const File* file = nullptr;
  if (const std::optional<FileStatus> status = status_of(path)) {
    const auto found = by_identity_.find(status->identity);
    if (found != by_identity_.end()) file = found->second;
  } else if (is_missing(path)) {
    const bool has_gone = (loaded.origin || starts_with_folder(path)) && is_in_folders(path);
    if (loaded.origin) file = moved_file(*loaded.origin);
    if (!loaded.origin && !has_gone) file = file_with_tail(path);
    loaded.is_moved = file != nullptr;
    // A name that the user has set in place of the path stays.
    loaded.takes_new_name =
        !loaded.origin || loaded.name.find('/') != std::string::npos || loaded.name == base_name(path);
    loaded.is_doubtful = !loaded.origin;
    if (file == nullptr && has_gone) gone_.push_back(loaded);
  }
  if (file != nullptr) {
    plans_[index_of(*file)].loaded.push_back(std::move(loaded));
  } else if (loaded.origin && loaded.origin->algorithm != 0) {
    algorithm_ = loaded.origin->algorithm;
  }
}

// A device may get another number at each boot, so the inode stands without it.
const File* Inventory::moved_file(const Origin& origin) const {
  for (auto [entry, end] = by_inode_.equal_range(origin.inode); entry != end; ++entry) {
    const std::optional<FileStatus>& status = entry->second->status;
    if (status && content_stamp_of(*status) == origin.content_stamp) return entry->second;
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

// --first-id numbers the rows of all arrays in turn, so either all of those are read or none.
void Inventory::find_unchanged(bool has_first_id) {
  for (const File& file : listing_->files) {
    Plan& plan = plans_[index_of(file)];
    plan.is_unchanged = std::any_of(plan.loaded.begin(), plan.loaded.end(), [&](const Loaded& loaded) {
      return loaded.origin && file.status && !loaded.is_moved &&
             loaded.origin->content_stamp == content_stamp_of(*file.status) &&
             loaded.origin->reading_stamp == reading_stamp_of(*file.status, options_);
    });
    // Reading the file tells its row from the second ones.
    if (std::any_of(plan.loaded.begin(), plan.loaded.end(),
                    [](const Loaded& loaded) { return !loaded.origin && !loaded.is_doubtful && loaded.is_whole_file; }))
      plan.is_unchanged = false;
  }
  const bool are_all_unchanged =
      std::all_of(plans_.begin(), plans_.end(), [](const Plan& plan) { return plan.is_unchanged; });
  for (Plan& plan : plans_) {
    for (const Loaded& loaded : plan.loaded) {
      if (has_first_id && !are_all_unchanged && !loaded.is_whole_file) plan.is_unchanged = false;
      if (plan.is_unchanged && loaded.origin && loaded.origin->algorithm != 0) algorithm_ = loaded.origin->algorithm;
    }
  }
}

}  // namespace minima::cli
