#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/formats/files.hpp"
#include "cli/inventory.hpp"
#include "cli/streams.hpp"
#include "cli/table_writer.hpp"
#include "cli/target.hpp"

namespace minima::cli {
namespace {

std::string count_if_any(const char* title, std::size_t count) {
  return count == 0 ? "" : fmt::format(" {}: {}.", title, count);
}

std::string rows_sentence(const Written& written, const std::string& table) {
  const Merged& rows = written.rows;
  const std::int64_t loaded = rows.added + rows.replaced;
  std::string text = fmt::format("Loaded {} row{} into {}", loaded, loaded == 1 ? "" : "s", table);
  if (written.ids > 0 && written.ids == rows.added && rows.replaced == 0)
    text += fmt::format(", with ids from {} to {}", written.first_id, written.first_id + written.ids - 1);
  text += '.';
  if (written.replaced_files + written.unchanged_files > 0) {
    text += fmt::format(" Files: {} new, {} replaced, {} unchanged.", written.new_files, written.replaced_files,
                        written.unchanged_files);
  }
  return text + count_if_any("Rows deleted that their files no longer have", static_cast<std::size_t>(rows.deleted)) +
         count_if_any("Second rows of a file, which groups leaves out", static_cast<std::size_t>(rows.repeated)) +
         count_if_any("Earlier rows that have a file's name but other data, and stay",
                      static_cast<std::size_t>(rows.unproven)) +
         count_if_any("Rows pruned", static_cast<std::size_t>(written.pruned_rows));
}

std::string left_out_sentences(const Listing& listing, const Reading& reading) {
  return count_if_any("Files that could not be read", reading.unreadable_files) +
         count_if_any("System files and folders left out", listing.system_entries) +
         count_if_any("Second paths to the same file or folder left out", listing.second_paths) +
         (reading.unused_columns.empty()
              ? ""
              : fmt::format(" Columns that the table lacks: {}.", fmt::join(reading.unused_columns, ", ")));
}

std::string advice_line(const Target& target, const Written& written) {
  if (target.has_origins() || (!written.has_anonymous_rows && written.unchanged_files + written.rows.unproven == 0))
    return "";
  return fmt::format(
      "\n{0} does not note its files, so each load {1} them again. Before the next files, run: ALTER TABLE {0} ADD {2} "
      "text",
      target.name(), written.has_anonymous_rows ? "adds" : "reads", kOriginColumn);
}

std::string missing_lines(const char* title, const std::vector<Loaded>& files, const char* remedy, std::size_t most) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const Loaded& loaded : files) names.push_back(loaded.name);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const std::size_t count = names.size();
  if (count == 0) return "";
  names.resize(std::min(count, most));
  return fmt::format("\n{}: {}.{}\n  {}{}", title, count, remedy, fmt::join(names, "\n  "),
                     count > most ? "\n  ..." : "");
}

std::string gone_lines(const Inventory& inventory, bool are_pruned) {
  constexpr std::size_t kMostNotFound = 20;  // all the files of another disk or machine may be among them
  return missing_lines("Files that have gone", inventory.gone(),
                       are_pruned ? "" : " Their rows stay; --prune deletes them.", inventory.gone().size()) +
         missing_lines("Files not found from here", inventory.not_found(),
                       " They may be elsewhere, so even --prune keeps their rows.", kMostNotFound);
}

}  // namespace

void load(const Server& server, const LoadOptions& options) {
  const Listing listing = list_files(options.paths);
  Database database(server);
  if (options.has_fingerprints()) database.require_extension();
  Target target(database, options);
  const Inventory inventory(target, listing, options);
  std::vector<const File*> to_read;
  for (const File& file : listing.files) {
    if (!inventory.plan_for(file).is_unchanged) to_read.push_back(&file);
  }
  const std::size_t skipped = listing.files.size() - to_read.size();

  Reading reading{options, [&](std::string_view text) { return parse_fingerprint(target.transaction(), text); },
                  target.data_column(), target.further_columns(), target.can_number_rows()};
  TableWriter writer(target, inventory, options);
  read_files(to_read, reading, [&](const File& file, const Row& row) { writer.add(file, row); });
  if (reading.unreadable_files == listing.files.size()) throw std::runtime_error("none of the files could be read");
  Written written = writer.finish();
  written.unchanged_files += static_cast<std::int64_t>(skipped);
  target.move_sequence();
  target.commit();
  say(rows_sentence(written, target.name()) + left_out_sentences(listing, reading) + advice_line(target, written) +
      gone_lines(inventory, options.prune));
}

}  // namespace minima::cli
