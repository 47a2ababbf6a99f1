#include "cli/members.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "cli/csv_output.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

// What a row says of its file, and what the disk does.
struct Trace {
  std::string path;  // empty if the row stands for no file
  bool has_origin = false;
  bool is_changed = false;
  std::optional<FileStatus> status{};
  bool is_second_row = false;
};

class FileCheck {
 public:
  FileCheck(const std::vector<Member>& rows, const Table& table)
      : rows_(&rows),
        of_fingerprints_(table.kind == Kind::fingerprints),
        names_are_paths_(is_clients_table(table.description, table.columns) &&
                         (of_fingerprints_ || table.kind == Kind::files)) {
    for (const Member& row : rows) {
      const std::optional<Origin> origin = Origin::parse(row.origin);
      if (origin) loaded_inodes_.insert(origin->inode);
      if (origin && origin->role == Origin::Role::whole_file) loaded_paths_.push_back(origin->path);
    }
  }

  void check(Group& group) {
    std::vector<Trace> traces;
    std::set<std::string> ids;
    for (const Member& member : group) {
      traces.push_back(trace_of(member));
      ids.insert(member.id);
    }
    const bool are_files_here =
        std::any_of(traces.begin(), traces.end(), [](const Trace& trace) { return trace.status.has_value(); });
    std::set<std::string> tails;
    for (const Trace& trace : traces) add_tails(trace.path, tails);
    std::set<std::string> seen;
    Group kept;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const Trace& trace = traces[i];
      const std::string file = file_of(trace);
      if (trace.is_changed) {
        changed_.note(group[i]);
      } else if (!trace.has_origin && !file.empty() &&
                 (ids.count(current_row(file)) == 0 || (!is_tail(trace, tails) && is_tail(trace, loaded_tails())))) {
        outdated_.note(group[i]);
      } else if (are_files_here && !trace.path.empty() && is_missing(trace.path)) {
        gone_.note(group[i]);
      } else if (trace.is_second_row || (!file.empty() && !seen.insert(file).second) || is_tail(trace, tails)) {
        repeated_.note(group[i]);
      } else {
        if (names_are_paths_ && trace.status && group[i].origin.empty()) unchecked_.note(group[i]);
        kept.push_back(with_true_name(group[i], trace));
      }
    }
    group = std::move(kept);
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> lines;
    for (const Tally* const rows : {&repeated_, &changed_, &outdated_, &gone_, &unchecked_}) {
      if (rows->count > 0)
        lines.push_back(
            fmt::format("rows {}: {}, such as {}.{}", rows->cause, rows->count, rows->example, rows->remedy));
    }
    return lines;
  }

 private:
  struct Tally {
    void note(const Member& member) {
      if (count++ == 0) example = member.name.empty() ? member.id : member.name;
    }

    const char* cause;
    const char* remedy;
    std::size_t count = 0;
    std::string example{};
  };

  // Saved fingerprints are named after their audio files. The rows of other lists and of arrays are no files.
  [[nodiscard]] Trace trace_of(const Member& member) const {
    const std::optional<Origin> origin = Origin::parse(member.origin);
    if (origin && origin->role == Origin::Role::second_row) return {"", true, false, std::nullopt, true};
    if (origin && origin->role == Origin::Role::whole_file) {
      // The whole folder may have been moved or mounted elsewhere.
      const std::string& path = is_missing(origin->path) && status_of(member.name) ? member.name : origin->path;
      const std::optional<FileStatus> status = status_of(path);
      return {path, true, status && differs(*status, *origin), status};
    }
    if (origin && !of_fingerprints_) return {};
    const std::optional<FileStatus> status = status_of(member.name);
    const bool is_of_array = !status && ends(member.name, "]");
    return {is_of_array ? "" : member.name, false, false, status};
  }

  // A new inode alone says nothing, since some file systems number their files anew at each mount.
  [[nodiscard]] bool differs(const FileStatus& status, const Origin& origin) const {
    const std::uint64_t inode = status.identity.second;
    return content_stamp_of(status) != origin.content_stamp ||
           (inode != origin.inode && loaded_inodes_.count(inode) != 0);
  }

  // The same text for all rows of one file; empty if that cannot be told.
  [[nodiscard]] std::string file_of(const Trace& trace) const {
    if (trace.status) return fmt::format("{} {}", trace.status->identity.first, trace.status->identity.second);
    if (trace.path.empty() || !(trace.has_origin || names_are_paths_)) return "";
    return ':' + std::filesystem::path(trace.path).lexically_normal().string();
  }

  // Of a file's rows, the one that has its origin or else the last. The others may show it as it once was.
  const std::string& current_row(const std::string& file) {
    if (current_rows_.empty()) {
      std::set<std::string> settled;
      for (const Member& row : *rows_) {
        const Trace trace = trace_of(row);
        const std::string key = file_of(trace);
        if (settled.count(key) == 0) current_rows_[key] = row.id;
        if (trace.has_origin) settled.insert(key);
      }
    }
    return current_rows_[file];
  }

  static void add_tails(const std::string& path, std::set<std::string>& tails) {
    if (!begins(path, "/")) return;
    for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1))
      tails.insert(path.substr(slash + 1));
  }

  const std::set<std::string>& loaded_tails() {
    for (const std::string& path : std::exchange(loaded_paths_, {})) add_tails(path, loaded_tails_);
    return loaded_tails_;
  }

  // A relative name from an unknown folder may be the file that another row has the whole path of.
  static bool is_tail(const Trace& trace, const std::set<std::string>& tails) {
    return !trace.status && !trace.path.empty() && tails.count(path_tail(trace.path)) != 0;
  }

  // From this folder, a relative name may lead nowhere, or to another file than the one that was loaded. And a path
  // that starts as a formula does would get an apostrophe, and lead nowhere.
  static Member with_true_name(Member member, const Trace& trace) {
    const std::optional<FileStatus> named = status_of(member.name);
    if (trace.status && (!named || named->identity != trace.status->identity)) member.name = trace.path;
    if (trace.status && starts_as_formula(member.name)) member.name.insert(0, "./");
    return member;
  }

  const std::vector<Member>* rows_;
  bool of_fingerprints_;
  bool names_are_paths_;
  std::set<std::uint64_t> loaded_inodes_;
  std::vector<std::string> loaded_paths_;  // until loaded_tails_ is needed
  std::set<std::string> loaded_tails_;
  std::map<std::string, std::string> current_rows_;
  Tally repeated_{"left out as second rows of one file", ""};
  Tally changed_{"left out since their files have changed", " A load brings the table up to date."};
  Tally outdated_{"left out since a later row has their file's name but other data", ""};
  Tally gone_{"left out since their files are not found", " If those have gone, load their folder with --prune."};
  Tally unchecked_{"whose files may have changed since an earlier release loaded them",
                   " Load them again before you delete any."};
};

}  // namespace

std::vector<std::string> keep_separate_files(std::vector<Group>& groups, const std::vector<Member>& rows,
                                             const Table& table) {
  FileCheck files(rows, table);
  for (Group& group : groups) files.check(group);
  groups.erase(std::remove_if(groups.begin(), groups.end(), [](const Group& group) { return group.size() < 2; }),
               groups.end());
  return files.warnings();
}

}  // namespace minima::cli
