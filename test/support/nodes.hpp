#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>

#include "support/cluster.hpp"

namespace minima::testing {

inline bool has_plproxy() {
  return !Session().run("SELECT FROM pg_available_extensions WHERE name = 'plproxy'").empty();
}

// A primary with two standbys. Its PL/Proxy servers are `one` and `two` of the standbys, and `three` with itself.
class Nodes final : public Immovable {
 public:
  explicit Nodes(const std::string& settings)
      : primary("hot_standby_feedback = on\n" + settings), first("", &primary), second("", &primary) {
    primary.connect("cpu")->run(
        fmt::format("CREATE EXTENSION pg_minima_proxy CASCADE;"
                    "CREATE SERVER one FOREIGN DATA WRAPPER plproxy OPTIONS (p0 $${0}$$);"
                    "CREATE SERVER two FOREIGN DATA WRAPPER plproxy OPTIONS (p0 $${0}$$, p1 $${1}$$);"
                    "CREATE SERVER three FOREIGN DATA WRAPPER plproxy OPTIONS (modular_mapping '1', p0 $${0}$$, p1 "
                    "$${1}$$, p2 $${2}$$);"
                    "CREATE USER MAPPING FOR postgres SERVER one; CREATE USER MAPPING FOR postgres SERVER two;"
                    "CREATE USER MAPPING FOR postgres SERVER three",
                    first.connection_string(), second.connection_string(), primary.connection_string()));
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
