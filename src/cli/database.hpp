#pragma once

#include <functional>
#include <optional>
#include <pqxx/pqxx>
#include <string>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/ticker.hpp"

namespace minima::cli {

std::string connection_string(const Server& server);

// As a bytea is written in SQL, without the quotes.
std::string bytea_text(std::string_view bytes);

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

  // Throws unless the database has the extension.
  void require_extension();
  // The extension may be older than the client.
  bool has_function(const std::string& name);
  void require_function(const std::string& name);

 private:
  void cancel_if_asked() noexcept;

  pqxx::connection connection_;
  Ticker canceller_;
};

struct Column {
  std::string type;
  std::string comment;
  bool is_readable;
  bool is_owned;
};

// The names are as in SQL.
std::optional<Column> find_column(pqxx::transaction_base& transaction, const std::string& table,
                                  const std::string& name);

// Reads a query through a cursor, so that its rows need not fit in memory.
void read_batches(pqxx::transaction_base& transaction, const std::string& query, int batch_rows,
                  const std::function<void(const pqxx::result&)>& take);

}  // namespace minima::cli
