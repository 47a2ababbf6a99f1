// Opens pg_minima_proxy's connections. dblink checks USAGE on the server, finds the user mapping, and gives a role that
// is no superuser only a connection that the node admitted by the mapping's password. It would also take a connection
// string in place of the server, and so let any role reach any host. This function takes only a server.
#include "pg/arguments.hpp"

namespace minima::pg {

MINIMA_FUNCTION(connect_node) {
  const Arguments arguments(fcinfo);
  const Datum link = arguments.datum("link");
  const std::string node = arguments.text("node");
  return from_postgres([&] {
    const ForeignServer* const server = GetForeignServerByName(node.c_str(), false);
    const auto connect =
        reinterpret_cast<PGFunction>(load_external_function("$libdir/dblink", "dblink_connect", true, nullptr));
    return DirectFunctionCall2(connect, link, CStringGetTextDatum(server->servername));
  });
}

}  // namespace minima::pg
