#pragma once

#include <functional>
#include <pqxx/pqxx>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/formats/values.hpp"
#include "cli/ticker.hpp"

namespace minima::cli {

std::string connection_string(const Server& server);

// A connection whose statements a signal cancels on the server.
class Database {
 public:
  explicit Database(const Server& server);

  pqxx::connection& connection() { return connection_; }

  // Outside any transaction.
  pqxx::result run(const std::string& sql);
  std::string value(const std::string& sql) { return run(sql)[0][0].c_str(); }
  std::string literal(const std::string& text) { return connection_.quote(text); }

  // A table's or a column's name for SQL. What SQL would take for a name means the same here; any other text is the
  // name itself.
  std::string sql_name(const std::string& given);
  Columns sql_names(const Columns& given) { return {sql_name(given.id), sql_name(given.name), sql_name(given.data)}; }

  // Throws unless the database has the extension, and that is up to date. It loads the module, which then checks the
  // settings.
  void require_extension();

 private:
  void cancel_if_asked() noexcept;

  pqxx::connection connection_;
  Ticker canceller_;
};

struct Column {
  std::string name;
  std::string sql_name;
  std::string type;  // as in SQL; of a domain, the type below it
  DataColumn as_data;
  std::string comment;
  bool is_readable;
  bool is_array;
  bool is_generated;
  bool has_default;  // or is an identity
};

// What the catalog says of a table.
struct Description {
  // The names are as in SQL. Null if there is no such column.
  [[nodiscard]] const Column* find(const std::string& sql_name) const;

  std::vector<Column> columns;
  bool is_owned = false;
};

Description describe(pqxx::transaction_base& transaction, const std::string& table);

// The items of the fingerprint in some output of fpcalc. Throws BadFile.
std::string parse_fingerprint(pqxx::transaction_base& transaction, std::string_view text);

// Of a bytea that a query gave.
std::string bytes_of(const char* bytea);

// Reads a query through a cursor, so that its rows need not fit in memory.
void read_batches(pqxx::transaction_base& transaction, const std::string& query, int batch_rows,
                  const std::function<void(const pqxx::result&)>& take);

}  // namespace minima::cli
