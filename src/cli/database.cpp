#include "cli/database.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "cli/formats/rows.hpp"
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
    return value(fmt::format("SELECT quote_ident({})", literal(given)));
  }
}

void Database::require_extension() {
  if (!run("SELECT FROM pg_extension WHERE extname = 'pg_minima'").empty()) {
    run("SELECT minima.version()");
    return;
  }
  const bool installed = !run("SELECT FROM pg_available_extensions WHERE name = 'pg_minima'").empty();
  throw std::runtime_error(
      fmt::format("the database {} lacks pg_minima. {}s a superuser, run there: CREATE EXTENSION pg_minima",
                  connection_.dbname(), installed ? "A" : "Install it on the server. Then, a"));
}

const Column* Description::find(const std::string& sql_name) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const Column& column) { return column.sql_name == sql_name; });
  return found == columns.end() ? nullptr : &*found;
}

Description describe(pqxx::transaction_base& transaction, const std::string& table) {
  Description description;
  for (const auto& row : transaction.exec(fmt::format(R"(
      SELECT attname, quote_ident(attname), format_type(base.oid, modifier), base.typname, modifier,
             col_description(attrelid, attnum), has_column_privilege(attrelid, attnum, 'SELECT'), base.typcategory = 'A',
             attgenerated <> '', atthasdef OR attidentity <> '', pg_has_role(relowner, 'USAGE')
      FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_type AS own ON own.oid = atttypid
      JOIN pg_type AS base ON base.oid = coalesce(nullif(own.typbasetype, 0), atttypid),
           greatest(atttypmod, own.typtypmod) AS modifier
      WHERE attrelid = {}::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum)",
                                                      transaction.quote(table)))) {
    description.columns.push_back({row[0].c_str(), row[1].c_str(), row[2].c_str(),
                                   DataColumn::of(row[3].c_str(), row[4].as<int>()), row[5].c_str(), row[6].as<bool>(),
                                   row[7].as<bool>(), row[8].as<bool>(), row[9].as<bool>()});
    description.is_owned = row[10].as<bool>();
  }
  return description;
}

std::string parse_fingerprint(pqxx::transaction_base& transaction, std::string_view text) try {
  return bytes_of(
      transaction.exec(fmt::format("SELECT minima.chromaprint({})", transaction.quote(std::string(text))))[0][0]
          .c_str());
} catch (const pqxx::data_exception& error) {
  throw BadFile(error.what());
}

std::string bytes_of(const char* bytea) {
  std::size_t size_bytes = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(bytea), &size_bytes), PQfreemem);
  if (!bytes) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(bytes.get()), size_bytes};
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
