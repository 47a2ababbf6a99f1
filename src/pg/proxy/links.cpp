// pg_minima_proxy's connections, the *links*. They are dblink's, and these are its functions with three changes:
//
// - A link leads only to a foreign server. dblink would also take a connection string, and so let any role reach any
//   host. It checks USAGE on the server, finds the user mapping, and gives a role that is no superuser only a
//   connection that the node admitted by the mapping's password.
// - A link outlasts commits, but the abort of a transaction closes it. A procedure that commits can catch no error.
// - An error names the node.
#include <map>

#include "pg/arguments.hpp"

namespace minima::pg {
namespace {

struct Link {
  std::string node;
  int level = 0;  // of the subtransaction whose abort closes it
};

std::map<std::string, Link>& links() {
  static std::map<std::string, Link> open;
  return open;
}

// These two are C code, for from_postgres().
PGFunction of_dblink(const char* name) {
  return reinterpret_cast<PGFunction>(load_external_function("$libdir/dblink", name, true, nullptr));
}

void disconnect(const char* link) { DirectFunctionCall1(of_dblink("dblink_disconnect"), CStringGetTextDatum(link)); }

void close_on_abort() {
  const int level = GetCurrentTransactionNestLevel();
  for (auto link = links().begin(); link != links().end();) {
    if (link->second.level >= level) disconnect(link->first.c_str());
    link = link->second.level >= level ? links().erase(link) : std::next(link);
  }
}

void on_transaction(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_ABORT) close_on_abort();
}

void on_subtransaction(SubXactEvent event, SubTransactionId /*own*/, SubTransactionId /*parent*/, void* /*argument*/) {
  if (event == SUBXACT_EVENT_ABORT_SUB) close_on_abort();
  if (event != SUBXACT_EVENT_COMMIT_SUB) return;
  for (auto& [name, link] : links()) link.level = std::min(link.level, GetCurrentTransactionNestLevel() - 1);
}

// from_postgres(body), with the node's name before the message of an error.
template <class Body>
Datum at_node(const std::string& node, const Body& body) {
  try {
    return from_postgres(body);
  } catch (const PostgresError& error) {
    from_postgres([&] { error.data->message = psprintf("node %s: %s", node.c_str(), error.data->message); });
    throw;
  }
}

auto link_of(FunctionCallInfo fcinfo) {
  const auto link = links().find(Arguments(fcinfo).text("link"));
  if (link == links().end()) throw Error(Failure::bad_argument, "no such link is open");
  return link;
}

Datum pass_on(FunctionCallInfo fcinfo, const char* function) {
  return at_node(link_of(fcinfo)->second.node, [&] { return of_dblink(function)(fcinfo); });
}

}  // namespace

MINIMA_FUNCTION(proxy_connect) {
  static std::uint64_t count = 0;
  if (count == 0) {
    from_postgres([] {
      RegisterXactCallback(on_transaction, nullptr);
      RegisterSubXactCallback(on_subtransaction, nullptr);
    });
  }
  const std::string name = fmt::format("minima {}", ++count);
  const std::string node = Arguments(fcinfo).text("node");
  const Datum link = from_postgres([&] { return CStringGetTextDatum(name.c_str()); });
  const ForeignServer* const server = from_postgres([&] { return GetForeignServerByName(node.c_str(), false); });
  at_node(node, [&] {
    return DirectFunctionCall2(of_dblink("dblink_connect"), link, CStringGetTextDatum(server->servername));
  });
  links()[name] = {.node = node, .level = GetCurrentTransactionNestLevel()};
  return link;
}

MINIMA_FUNCTION(proxy_disconnect) {
  const std::string name = links().extract(link_of(fcinfo)).key();
  from_postgres([&] { disconnect(name.c_str()); });
  return 0;
}

MINIMA_FUNCTION(proxy_send) {
  return at_node(link_of(fcinfo)->second.node, [&] {
    if (DatumGetInt32(of_dblink("dblink_send_query")(fcinfo)) == 0)
      ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE), errmsg("lost the connection"));
    return Datum{0};
  });
}

MINIMA_FUNCTION(proxy_is_busy) { return BoolGetDatum(DatumGetInt32(pass_on(fcinfo, "dblink_is_busy")) != 0); }
MINIMA_FUNCTION(proxy_result) { return pass_on(fcinfo, "dblink_get_result"); }
MINIMA_FUNCTION(proxy_fetch) { return pass_on(fcinfo, "dblink_fetch"); }

}  // namespace minima::pg
