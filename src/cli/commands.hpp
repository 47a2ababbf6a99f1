// The client's commands and their options. Each reports a failure by throwing.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace minima::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What is empty is left to libpq's environment.
struct Server {
  std::string host;
  std::string port;
  std::string user;
  std::string password;
  std::string database;  // or a connection string
};

struct Columns {
  std::string id = "id";
  std::string name = "name";
  std::string data = "data";
};

// The formats of arrays, which are named after their extensions.
inline constexpr std::array<std::string_view, 9> kArrayFormats{"npy",   "npz",  "hdf5",  "fvecs", "bvecs",
                                                               "ivecs", "fbin", "u8bin", "i8bin"};

struct LoadOptions {
  std::string table;
  std::vector<std::string> paths;
  std::string first_id;
  std::string format;  // empty to go by each file's extension
  std::string array;
  std::string encoding;
  bool prune = false;
  Columns columns;

  [[nodiscard]] bool has_fingerprints() const { return format == "audio" || format == "fpcalc"; }
};

// Numbers and ranges stay text, for the server to read exactly and to check.
struct SearchOptions {
  std::string table;
  std::string query;
  std::string against;
  std::string against_query;
  Columns columns;
  bool vectors = false;
  bool seeded = false;
  bool of_fingerprints = false;  // known from the table or the files, and brings defaults for the rest
  std::string seconds;
  std::string size;
  std::string shift;
  std::string k;
  std::string max_distance;
  std::string metric;
  std::string lags;
  std::string min_activity;
  std::string device;
  std::string threads;
  std::string into;
  std::string parts;
};

struct MatrixOptions {
  std::string output;
  std::string labels;
};

enum class Goal : std::uint8_t { pairs, neighbors, groups, overlaps, matrix, find };

void load(const Server& server, const LoadOptions& options);
void search(const Server& server, Goal goal, const SearchOptions& options);
void write_matrix(const Server& server, const SearchOptions& search, const MatrixOptions& options);
void find(const Server& server, SearchOptions search, LoadOptions files);
void doctor(const Server& server, const std::string& client_version);

}  // namespace minima::cli
