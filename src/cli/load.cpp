#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <tuple>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/interruption.hpp"
#include "cli/npy.hpp"
#include "cli/streams.hpp"
#include "cli/vector_files.hpp"

namespace minima::cli {
namespace {

namespace fs = std::filesystem;

void require_file(const fs::path& path) {
  std::error_code problem;
  if (fs::is_regular_file(path, problem)) return;
  throw BadFile(fmt::format("{}: {}", path.string(), problem ? problem.message() : "it is not a plain file"));
}

// In the order of their paths, without hidden files and folders.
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

std::vector<fs::path> files_of(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    const std::vector<fs::path> some = fs::is_directory(path) ? files_under(path) : std::vector<fs::path>{path};
    std::for_each(some.begin(), some.end(), require_file);
    files.insert(files.end(), some.begin(), some.end());
  }
  return files;
}

std::string bytea_text(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = "\\x";
  text.reserve(text.size() + (2 * bytes.size()));
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) / 16];
    text += kDigits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

// Makes the table if need be, and returns its next id. The lock keeps two loads from taking the same ids.
std::int64_t prepare_table(pqxx::work& transaction, const std::string& table, const std::string& first_id) {
  transaction.exec(
      fmt::format("SELECT pg_advisory_xact_lock(hashtextextended('minima load ' || name[cardinality(name)], 0)) FROM "
                  "parse_ident({}) AS name",
                  transaction.quote(table)));
  if (transaction.exec(fmt::format("SELECT to_regclass({})", transaction.quote(table)))[0][0].is_null()) {
    transaction.exec(fmt::format("CREATE TABLE {} (id bigint PRIMARY KEY, name text, data bytea)", table));
  }
  const pqxx::result columns = transaction.exec(
      fmt::format("SELECT FROM pg_attribute WHERE attrelid = {}::regclass "
                  "AND (attname IN ('id', 'name') OR attname = 'data' AND atttypid = 'bytea'::regtype)",
                  transaction.quote(table)));
  if (columns.size() != 3) throw std::runtime_error(table + " exists, but lacks the columns id, name and data bytea");
  if (!first_id.empty())
    return transaction.exec("SELECT bigint " + transaction.quote(first_id))[0][0].as<std::int64_t>();
  return transaction.exec(fmt::format("SELECT coalesce(max(id) + 1, 1) FROM {}", table))[0][0].as<std::int64_t>();
}

// Where the id is an identity or a serial, later inserts must not meet the loaded ids.
void advance_sequence(pqxx::work& transaction, const std::string& table, std::int64_t last_id) {
  transaction.exec(fmt::format(
      "SELECT setval(sequence, greatest(nextval(sequence), {})) FROM pg_get_serial_sequence({}, 'id') AS sequence",
      last_id, transaction.quote(table)));
}

// So that the rows are not sent first.
void check_sequence(pqxx::work& transaction, const std::string& table) {
  const pqxx::result lacking = transaction.exec(fmt::format(
      "SELECT format('GRANT UPDATE ON SEQUENCE %s TO %I', sequence, current_user) "
      "FROM pg_get_serial_sequence({}, 'id') AS sequence WHERE NOT has_sequence_privilege(sequence, 'UPDATE')",
      transaction.quote(table)));
  if (lacking.empty()) return;
  throw std::runtime_error(fmt::format(
      "a load moves the id sequence of {} past its rows, which this role may not do. Have the owner run: {}", table,
      lacking[0][0].c_str()));
}

// libpqxx 6 sends other than ASCII as escapes of bytes, which the server does not convert.
void check_names(Database& database, const std::vector<fs::path>& files) {
  const std::string encoding = database.value("SHOW server_encoding");
  if (encoding == "UTF8" || encoding == "SQL_ASCII") return;
  for (const std::string name : files) {
    if (std::all_of(name.begin(), name.end(), [](unsigned char byte) { return byte < 128; })) continue;
    throw BadFile(fmt::format("{}: in a database of encoding {}, names must be ASCII", name, encoding));
  }
}

pqxx::stream_to begin_copy(pqxx::work& transaction, const std::string& table) {
#if PQXX_VERSION_MAJOR < 7
  return {transaction, table, std::vector<std::string>{"id", "name", "data"}};
#else
  return pqxx::stream_to::raw_table(transaction, table, "id, name, data");
#endif
}

}  // namespace

void load(const Server& server, const LoadOptions& options) {
  const std::vector<fs::path> files = files_of(options.paths);
  Database database(server);
  const std::string table = database.table_name(options.table);
  check_names(database, files);
  pqxx::work transaction(database.connection());
  const std::int64_t first_id = prepare_table(transaction, table, options.first_id);
  check_sequence(transaction, table);

  std::int64_t id = first_id;
  {
    pqxx::stream_to copy = begin_copy(transaction, table);
    for (const fs::path& file : files) {
      read_vectors(file, [&](const std::string& name, std::string_view bytes) {
        check_for_signal();
        if (id == std::numeric_limits<std::int64_t>::max())
          throw std::runtime_error("the ids pass the range of bigint");
        copy << std::make_tuple(id++, name, bytea_text(bytes));
      });
    }
    copy.complete();
  }
  advance_sequence(transaction, table, id - 1);
  check_for_signal();
  transaction.commit();
  say(fmt::format("Loaded {} row{} into {}, with ids from {} to {}.", id - first_id, id - first_id == 1 ? "" : "s",
                  table, first_id, id - 1));
}

}  // namespace minima::cli
