#pragma once

#include <functional>
#include <pqxx/pqxx>
#include <string>

#include "cli/commands.hpp"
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

  // A table's name for SQL. What SQL would take for a name means the same here; any other text is the name itself.
  std::string table_name(const std::string& given);

  // Throws unless the database has the extension.
  void require_extension();

 private:
  void cancel_if_asked() noexcept;

  pqxx::connection connection_;
  Ticker canceller_;
};

// Reads a query through a cursor, so that its rows need not fit in memory.
void read_batches(pqxx::transaction_base& transaction, const std::string& query, int batch_rows,
                  const std::function<void(const pqxx::result&)>& take);

}  // namespace minima::cli
