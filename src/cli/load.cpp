#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/formats/files.hpp"
#include "cli/streams.hpp"
#include "cli/table_writer.hpp"

namespace minima::cli {

void load(const Server& server, const LoadOptions& options) {
  const std::vector<std::string> files = files_of(options.paths);
  Database database(server);
  if (options.has_fingerprints()) database.require_function("chromaprint");
  TableWriter table(database, options);
  const std::size_t left_out = read_files(files, options, [&](const Row& row) { table.add(row); });
  say(table.commit() + (left_out == 0 ? "" : fmt::format(" Files that could not be read: {}.", left_out)));
}

}  // namespace minima::cli
