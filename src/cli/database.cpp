#include "cli/database.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <memory>
#include <stdexcept>
#include <string_view>

#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

void add_keyword(std::string& string, std::string_view keyword, std::string_view value) {
  if (value.empty()) return;
  string.append(keyword).append("='");
  for (const char character : value) {
    if (character == '\'' || character == '\\') string += '\\';
    string += character;
  }
  string += "' ";
}

// As for psql, a connection string or a URI may stand for the database's name.
void add_database(std::string& string, const std::string& database) {
  if (database.find('=') == std::string::npos && database.find("://") == std::string::npos) {
    add_keyword(string, "dbname", database);
    return;
  }
  char* problem = nullptr;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(database.c_str(), &problem), PQconninfoFree);
  const std::unique_ptr<char, decltype(&PQfreemem)> message(problem, PQfreemem);
  if (!options) throw std::runtime_error(fmt::format("--dbname: {}", message ? message.get() : "out of memory"));
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) add_keyword(string, option->keyword, option->val);
  }
}

}  // namespace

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

// Of two values for a keyword, libpq takes the later.
std::string connection_string(const Server& server) {
  std::string string = "fallback_application_name=minima ";
  add_keyword(string, "host", server.host);
  add_keyword(string, "port", server.port);
  add_keyword(string, "user", server.user);
  add_keyword(string, "password", server.password);
  add_database(string, server.database);
  return string + "client_encoding=UTF8";
}

Database::Database(const Server& server)
    : connection_(connection_string(server)), canceller_(std::chrono::milliseconds(50), [this] { cancel_if_asked(); }) {
  catch_signals();
  run("SET extra_float_digits = 1; SET bytea_output = hex; SET client_connection_check_interval = '1s'");
}

// A cancel that comes between two statements is lost, so this repeats it.
void Database::cancel_if_asked() noexcept {
  try {
    if (caught_signal() != 0) connection_.cancel_query();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next tick tries again
  }
}

pqxx::result Database::run(const std::string& sql) {
  check_for_signal();
  return pqxx::nontransaction(connection_).exec(sql);
}

std::string Database::sql_name(const std::string& given) {
  try {
    return value(
        fmt::format("SELECT string_agg(quote_ident(word), '.' ORDER BY place) FROM unnest(parse_ident({})) WITH "
                    "ORDINALITY AS w (word, place)",
                    literal(given)));
  } catch (const pqxx::data_exception&) {
    return connection_.quote_name(given);
  }
}

void Database::require_extension() {
  if (!run("SELECT FROM pg_extension WHERE extname = 'pg_minima'").empty()) return;
  const bool installed = !run("SELECT FROM pg_available_extensions WHERE name = 'pg_minima'").empty();
  throw std::runtime_error(
      fmt::format("the database {} lacks pg_minima. {}s a superuser, run there: CREATE EXTENSION pg_minima",
                  connection_.dbname(), installed ? "A" : "Install it on the server. Then, a"));
}

bool Database::has_function(const std::string& name) {
  return !run("SELECT FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = " + literal(name)).empty();
}

void Database::require_function(const std::string& name) {
  require_extension();
  if (has_function(name)) return;
  throw std::runtime_error(
      fmt::format("pg_minima in the database {} is too old to have {}. Install the client's release on the server. "
                  "Then, as a superuser, run there: ALTER EXTENSION pg_minima UPDATE",
                  connection_.dbname(), name));
}

std::optional<Column> find_column(pqxx::transaction_base& transaction, const std::string& table,
                                  const std::string& name) {
  const pqxx::result found = transaction.exec(
      fmt::format("SELECT coalesce(nullif(typbasetype, 0), atttypid)::regtype, col_description(attrelid, attnum), "
                  "has_column_privilege(attrelid, attnum, 'SELECT'), pg_has_role(relowner, 'USAGE') "
                  "FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_type ON pg_type.oid = atttypid "
                  "WHERE attrelid = {}::regclass AND ARRAY[attname::text] = parse_ident({})",
                  transaction.quote(table), transaction.quote(name)));
  if (found.empty()) return std::nullopt;
  return Column{found[0][0].c_str(), found[0][1].c_str(), found[0][2].as<bool>(), found[0][3].as<bool>()};
}

void read_batches(pqxx::transaction_base& transaction, const std::string& query, int batch_rows,
                  const std::function<void(const pqxx::result&)>& take) {
  transaction.exec("DECLARE found NO SCROLL CURSOR FOR " + query);
  for (bool more = true; more;) {
    check_for_signal();
    const pqxx::result batch = transaction.exec(fmt::format("FETCH {} FROM found", batch_rows));
    take(batch);
    more = static_cast<int>(batch.size()) == batch_rows;
  }
  transaction.exec("CLOSE found");
}

}  // namespace minima::cli
