#include "support/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <optional>

#include "support/data_sets.hpp"

namespace minima::testing {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

const char* cluster() { return std::getenv("MINIMA_TEST_CLUSTER"); }  // NOLINT(concurrency-mt-unsafe)

std::uint32_t number(const std::string& text) { return static_cast<std::uint32_t>(std::stoul(text)); }

// In the big-endian order of binary COPY.
void append_integer(std::string& out, std::int64_t value, int bytes) {
  for (int i = bytes - 1; i >= 0; --i) out.push_back(static_cast<char>(value >> (8 * i)));
}

}  // namespace

bool Session::available() { return cluster() != nullptr; }

Session::Session() : Session(available() ? cluster() : throw SqlError("no cluster: run scripts/test", "08001")) {
  run("CREATE EXTENSION IF NOT EXISTS pg_minima");
}

Session::Session(const std::string& connection_string) : connection_(PQconnectdb(connection_string.c_str()), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) throw SqlError(PQerrorMessage(connection_.get()), "08001");
  run("SET client_min_messages = warning");
}

void Session::cancel() {
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> request(PQgetCancel(connection_.get()), PQfreeCancel);
  std::array<char, 256> error{};
  if (PQcancel(request.get(), error.data(), error.size()) == 0) throw SqlError(error.data(), "08006");
}

Rows Session::run(const std::string& sql) {
  send(sql);
  return receive();
}

void Session::send(const std::string& sql) {
  since_sent_ = Stopwatch();
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) throw SqlError(PQerrorMessage(connection_.get()), "08006");
}

std::string Session::last_value(const std::string& sql) {
  send(sql);
  const Rows rows = receive_last(1);
  return rows.empty() ? "" : rows.back().back();
}

Rows Session::receive() { return receive_last(std::numeric_limits<int>::max()); }

Rows Session::receive_last(int most_rows) {
  Rows rows;
  std::optional<SqlError> error;
  while (const Result result{PQgetResult(connection_.get()), PQclear}) {
    last_ms_ = since_sent_.elapsed_ms();
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_COPY_IN) break;
    if (status == PGRES_FATAL_ERROR && !error) {
      const char* const sqlstate = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
      error.emplace(PQresultErrorMessage(result.get()), sqlstate != nullptr ? sqlstate : "08006");
    }
    rows.clear();
    for (int row = std::max(PQntuples(result.get()) - most_rows, 0); row < PQntuples(result.get()); ++row) {
      rows.emplace_back();
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        rows.back().emplace_back(PQgetvalue(result.get(), row, column));
      }
    }
  }
  if (error) throw SqlError(*error);
  return rows;
}

std::vector<slices::Match> Session::matches(const std::string& call) {
  std::vector<slices::Match> result;
  for (const auto& row : run("SELECT id_a, id_b, distance, offset_a, offset_b FROM " + call)) {
    result.push_back({.distance = std::stod(row[2]),
                      .a = number(row[0]),
                      .b = number(row[1]),
                      .offset_a = number(row[3]),
                      .offset_b = number(row[4])});
  }
  return result;
}

std::vector<vectors::Match> Session::float_matches(const std::string& call) {
  std::vector<vectors::Match> result;
  for (const auto& row : run("SELECT id_a, id_b, distance FROM " + call)) {
    result.push_back({.distance = std::stod(row[2]), .a = number(row[0]), .b = number(row[1])});
  }
  return result;
}

void Session::create_table(const std::string& name, const Vectors& vectors) {
  make_anew(name, "id int PRIMARY KEY, data bytea");
  add_rows(name, vectors, 0);
  run("VACUUM ANALYZE " + name);
}

void Session::add_rows(const std::string& name, const Vectors& vectors, std::uint32_t first_id) {
  run(fmt::format("COPY {} (id, data) FROM STDIN (FORMAT binary)", name));
  put({"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19});
  for (std::uint32_t id = 0; id < vectors.size(); ++id) {
    std::string row;
    append_integer(row, 2, 2);  // columns
    append_integer(row, 4, 4);
    append_integer(row, first_id + id, 4);
    append_integer(row, std::ssize(vectors[id]), 4);
    put(row.append(vectors[id].begin(), vectors[id].end()));
  }
  put("\377\377");
  end_copy();
}

void Session::load_csv(const std::string& name, const std::string& columns, const std::string& data_set) {
  make_anew(name, columns);
  run(fmt::format("COPY {} FROM STDIN (FORMAT csv, HEADER)", name));
  put(read_data_set(data_set));
  end_copy();
  run("VACUUM ANALYZE " + name);
}

void Session::make_anew(const std::string& name, const std::string& columns) {
  run(fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} ({1})", name, columns));
}

void Session::put(std::string_view data) {
  PQputCopyData(connection_.get(), data.data(), static_cast<int>(data.size()));
}

void Session::end_copy() {
  PQputCopyEnd(connection_.get(), nullptr);
  receive();
}

}  // namespace minima::testing
