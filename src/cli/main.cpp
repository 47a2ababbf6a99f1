#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <sstream>
#include <string>

#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

constexpr int kUsageError = 2;
constexpr int kBySignal = 128;

CLI::App& add_command(CLI::App& app, const char* name, const char* purpose, const std::string& examples) {
  return *app.add_subcommand(name, purpose)
              ->footer("Examples:\n" + examples + "\n\nFor the connection options: minima --help");
}

void add_server_options(CLI::App& app, Server& server) {
  const auto ask = [&server] { server.password = getpass("Password: "); };  // NOLINT(concurrency-mt-unsafe)
  app.add_option("-h,--host", server.host, "The server's host or socket folder (PGHOST)");
  app.add_option("-p,--port", server.port, "Its port (PGPORT)");
  app.add_option("-U,--username", server.user, "The role (PGUSER)");
  app.add_option("-d,--dbname", server.database, "The database, or a connection string or URI (PGDATABASE)");
  app.add_flag_callback("-W,--password", ask, "Ask for a password (else PGPASSWORD or ~/.pgpass)");
}

// An unset variable in a script must not pass for an option left out.
CLI::Option* add_value(CLI::App& command, const char* name, std::string& value, const char* kind, const char* help) {
  const auto filled = [](const std::string& text) { return text.empty() ? "the value is empty" : ""; };
  const auto number = [](const std::string& text) {
    return CLI::Number(text).empty() ? "" : text + " is not a number";
  };
  CLI::Option* const option = command.add_option(name, value, help)->type_name(kind)->check(filled);
  return std::string_view(kind) == "NUMBER" || std::string_view(kind) == "BYTES" ? option->check(number) : option;
}

void add_format_options(CLI::App& command, LoadOptions& options) {
  std::vector<std::string> formats{"audio", "fpcalc", "csv", "tsv", "json", "jsonl", "bytes"};
  formats.insert(formats.end(), kArrayFormats.begin(), kArrayFormats.end());
  add_value(command, "--format", options.format, "NAME",
            "By default each file's extension tells, and a file of no known format is one row of bytes")
      ->check(CLI::IsMember(formats));
  add_value(command, "--array", options.array, "NAME",
            "The array to take; by default all of an .npz, and train of HDF5");
  add_value(command, "--encoding", options.encoding, "NAME",
            "Of text that is not UTF-8, such as utf-16 or windows-1252");
}

void add_column_options(CLI::App& command, Columns& columns) {
  add_value(command, "--id", columns.id, "COLUMN", "The column of ids; id by default");
  add_value(command, "--data", columns.data, "COLUMN", "The column of data; data by default");
  add_value(command, "--name", columns.name, "COLUMN", "The column of names, if any; name by default");
}

void add_slice_options(CLI::App& command, SearchOptions& options) {
  CLI::Option* const table = add_value(command, "table", options.table, "TABLE", "A table of ids and data");
  add_value(command, "--query", options.query, "SQL", "A SELECT of an id and the data, in place of a table")
      ->excludes(table);
  add_column_options(command, options.columns);
  CLI::Option* const size =
      add_value(command, "--size", options.size, "BYTES", "The length of a slice; fingerprints need none");
  add_value(command, "--seconds", options.seconds, "NUMBER", "The same for audio, in seconds of sound; 10 by default")
      ->excludes(size);
  add_value(command, "--shift", options.shift, "BYTES", "From one slice's start to the next; --size by default");
  add_value(command, "--metric", options.metric, "NAME", "l1 (default) or hamming");
  add_value(command, "--lags", options.lags, "RANGE", "The allowed offset_b - offset_a, such as '[-200,200]'");
  add_value(command, "--min-activity", options.min_activity, "NUMBER", "Ignore slices that are quieter than this");
  command.add_flag("--seeded", options.seeded, "Only slices that share a 4-byte item: far faster, but it can miss");
  add_value(command, "--device", options.device, "NAME", "auto, cpu or gpu");
  add_value(command, "--threads", options.threads, "NUMBER", "The most CPU threads on the server");
}

void add_limit_options(CLI::App& command, SearchOptions& options) {
  add_slice_options(command, options);
  add_value(command, "--max-distance", options.max_distance, "NUMBER", "Leave out what is farther");
}

void add_search_options(CLI::App& command, SearchOptions& options) {
  add_limit_options(command, options);
  command
      .add_flag("--vectors", options.vectors,
                "Compare whole rows; --metric is cosine (default), l2, l1, inner_product or hamming")
      ->excludes("--size", "--seconds", "--shift", "--lags", "--min-activity", "--seeded");
}

void add_against_options(CLI::App& command, SearchOptions& options) {
  CLI::Option* const against =
      add_value(command, "--against", options.against, "TABLE", "Compare with this table's rows");
  add_value(command, "--against-query", options.against_query, "SQL", "The same for a SELECT")->excludes(against);
}

void add_pair_options(CLI::App& command, SearchOptions& options) {
  add_search_options(command, options);
  add_against_options(command, options);
  CLI::Option* const into =
      add_value(command, "--into", options.into, "TABLE", "Fill a new table; run again to resume");
  add_value(command, "--parts", options.parts, "NUMBER", "The commits of --into; chosen by the work by default")
      ->needs(into);
}

int run(int argc, char** argv) {
  CLI::App app("Loads files into PostgreSQL and searches them with pg_minima.", "minima");
  app.set_help_flag("-?,--help", "Show this help");
  app.set_version_flag("-V,--version", "minima " MINIMA_VERSION, "Show the version");
  app.require_subcommand(0, 1)->fallthrough();
  app.footer(
      "Examples:\n"
      "  minima -d audio load recordings Music/ --format audio\n"
      "  minima -d audio groups recordings > duplicates.csv\n"
      "  minima groups --help");
  Server server;
  add_server_options(app, server);

  LoadOptions loading;
  CLI::App& load_command = add_command(app, "load", "Load audio, fingerprints, CSV, JSON, arrays or any files",
                                       "  minima load recordings Music/ extra.flac --format audio\n"
                                       "  minima load pictures hashes.csv --format csv --id file --data phash\n"
                                       "  minima load embeddings glove-100-angular.hdf5 --first-id 0\n"
                                       "  ./embed.py | minima load documents - --format json --data embedding");
  add_value(load_command, "table", loading.table, "TABLE", "Made with columns id, name and data if need be")
      ->required();
  load_command.add_option("paths", loading.paths, "Files and folders, or - for stdin")->type_name("PATH")->required();
  add_value(load_command, "--first-id", loading.first_id, "NUMBER",
            "By default one above the greatest that the table has had, or 1");
  load_command.add_flag("--prune", loading.prune, "Delete the rows of files that have gone from these folders");
  add_format_options(load_command, loading);
  add_column_options(load_command, loading.columns);
  load_command.callback([&] { load(server, loading); });

  SearchOptions searching;
  CLI::App& pairs = add_command(app, "pairs", "Find the pairs within a distance, as CSV or into a table",
                                "  minima pairs recordings --size 264 --shift 4 --max-distance 40 > pairs.csv\n"
                                "  minima pairs recordings --size 264 --max-distance 40 --into duplicates");
  add_pair_options(pairs, searching);
  pairs.callback([&] { search(server, Goal::pairs, searching); });

  CLI::App& neighbors = add_command(app, "neighbors", "Find each row's nearest rows, as CSV or into a table",
                                    "  minima neighbors recordings --size 264 -k 3 --into nearest\n"
                                    "  minima neighbors queries --against embeddings --vectors --metric l2 -k 10");
  add_pair_options(neighbors, searching);
  add_value(neighbors, "-k,--k", searching.k, "NUMBER", "The neighbours of each row; 1 by default");
  neighbors.callback([&] { search(server, Goal::neighbors, searching); });

  CLI::App& groups =
      add_command(app, "groups", "Find the groups of copies, or of rows that close pairs connect, as CSV",
                  "  minima groups recordings > duplicates.csv\n"
                  "  minima groups pictures --data phash --vectors --metric hamming --max-distance 6");
  add_search_options(groups, searching);
  groups.callback([&] { search(server, Goal::groups, searching); });

  CLI::App& overlaps = add_command(app, "overlaps", "Find where and for how long rows match, as CSV",
                                   "  minima overlaps recordings --seeded > overlaps.csv\n"
                                   "  minima overlaps jingles --against broadcasts --max-distance 1.5");
  add_limit_options(overlaps, searching);
  add_against_options(overlaps, searching);
  overlaps.callback([&] { search(server, Goal::overlaps, searching); });

  CLI::App& finding = add_command(app, "find", "Look files up in a table, and print the matching rows as CSV",
                                  "  minima find recordings new.mp3 --seeded\n"
                                  "  minima find embeddings queries.npy --vectors -k 5");
  add_search_options(finding, searching);
  finding.remove_option(finding.get_option("--query"));
  finding.add_option("paths", loading.paths, "Files and folders, or - for stdin")->type_name("PATH")->required();
  add_value(finding, "-k,--k", searching.k, "NUMBER",
            "The most rows for each file; 10, or all slices within --max-distance");
  add_format_options(finding, loading);
  finding.callback([&] { find(server, searching, loading); });

  MatrixOptions writing;
  CLI::App& matrix = add_command(app, "matrix", "Write all distances as SciPy's condensed matrix, or as a heat map",
                                 "  minima matrix recordings --size 264 -o distances.npy --labels rows.csv\n"
                                 "  minima matrix recordings --size 264 -o distances.png");
  add_slice_options(matrix, searching);
  add_value(matrix, "-o,--output", writing.output, "FILE", "A name that ends in .npy or .png")->required();
  add_value(matrix, "--labels", writing.labels, "FILE", "Also write the matrix's ids and names, in order, as CSV");
  matrix.callback([&] { write_matrix(server, searching, writing); });

  add_command(app, "doctor", "Show the versions and devices, and why the GPU is not in use", "  minima doctor -d audio")
      .callback([&] { doctor(server, MINIMA_VERSION); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    const int status = app.exit(error, help);
    write_all(STDOUT_FILENO, help.str(), "to stdout");
    return status == 0 ? EXIT_SUCCESS : kUsageError;
  }
  if (!app.get_subcommands().empty()) return EXIT_SUCCESS;
  std::cerr << app.help();
  return kUsageError;
}

}  // namespace
}  // namespace minima::cli

int main(int argc, char** argv) {
  using namespace minima::cli;
  hold_standard_descriptors();
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    if (const int signal = caught_signal(); signal != 0) {
      std::cerr << "minima: cancelled\n";
      return kBySignal + signal;
    }
    const std::string_view message = error.what();
    std::cerr << "minima: " << message.substr(0, message.find_last_not_of('\n') + 1) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kUsageError : EXIT_FAILURE;
  }
}
