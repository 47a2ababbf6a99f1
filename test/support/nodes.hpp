#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>

#include "support/cluster.hpp"

namespace minima::testing {

// The proxy of releases 0.1.0 and 0.2.0 needs it.
inline bool has_plproxy() {
  return !Session().run("SELECT FROM pg_available_extensions WHERE name = 'plproxy'").empty();
}

// The SQL for a node's server, through which postgres connects as itself.
inline std::string server_of_node(const char* name, const Cluster& node, const char* database = "postgres") {
  return fmt::format(
      "CREATE SERVER {0} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{1}', port '5432', dbname '{2}');"
      "CREATE USER MAPPING FOR postgres SERVER {0} OPTIONS (user 'postgres');",
      name, node.folder(), database);
}

// A primary with two standbys. Its servers are `one` and `two` of the standbys, and `three` with itself.
class Nodes final : public Immovable {
 public:
  explicit Nodes(const std::string& settings)
      : primary("hot_standby_feedback = on\n" + settings), first("", &primary), second("", &primary) {
    primary.connect("cpu")->run(
        "CREATE EXTENSION pg_minima_proxy; CREATE EXTENSION postgres_fdw;" + server_of_node("first", first) +
        server_of_node("second", second) + server_of_node("itself", primary) +
        "CREATE SERVER one FOREIGN DATA WRAPPER minima OPTIONS (nodes 'first');"
        "CREATE SERVER two FOREIGN DATA WRAPPER minima OPTIONS (nodes 'first,second');"
        "CREATE SERVER three FOREIGN DATA WRAPPER minima OPTIONS (nodes 'first, second, itself')");
  }

  void catch_up() const {
    first.catch_up(primary);
    second.catch_up(primary);
  }

  Cluster primary;
  Cluster first;
  Cluster second;
};

}  // namespace minima::testing
