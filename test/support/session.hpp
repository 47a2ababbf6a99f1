#pragma once

#include <libpq-fe.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/slices/slicing.hpp"
#include "core/stopwatch.hpp"
#include "core/vectors/metric.hpp"
#include "support/vectors.hpp"

namespace minima::testing {

class SqlError : public std::runtime_error {
 public:
  SqlError(const std::string& message, std::string sqlstate)
      : std::runtime_error(message), sqlstate_(std::move(sqlstate)) {}

  [[nodiscard]] const std::string& sqlstate() const { return sqlstate_; }

 private:
  std::string sqlstate_;
};

using Rows = std::vector<std::vector<std::string>>;

// A connection to the throwaway cluster that scripts/cluster.sh names in MINIMA_TEST_CLUSTER. It reads no other
// default, because these tests kill the engine. Failed statements throw SqlError.
class Session {
 public:
  static bool available();

  Session();
  // For a Cluster.
  explicit Session(const std::string& connection_string);

  Rows run(const std::string& sql);
  std::string value(const std::string& sql) { return run(sql).at(0).at(0); }
  // The last row's last one, without making Rows of the others; empty if there are none.
  std::string last_value(const std::string& sql);
  // Takes id_a, id_b, distance, offset_a and offset_b from a call in FROM, in the order it gives them.
  std::vector<slices::Match> matches(const std::string& call);
  // The same for id_a, id_b and distance.
  std::vector<vectors::Match> float_matches(const std::string& call);

  // From sending the last statement until libpq had all its rows. Making Rows of them, which is slow, is left out.
  [[nodiscard]] double last_ms() const { return last_ms_; }

  // run() in two halves.
  void send(const std::string& sql);
  Rows receive();
  void cancel();

  // Makes the table `name` (id, data) anew, with each vector's index as its id.
  void create_table(const std::string& name, const Vectors& vectors);
  // Adds them to the columns id and data, with the ids from `first_id` on.
  void add_rows(const std::string& name, const Vectors& vectors, std::uint32_t first_id);

  // These make a table anew from a data set.
  void load_csv(const std::string& name, const std::string& columns, const std::string& data_set);
  void load_edges(const std::string& name, const std::string& data_set) {
    load_csv(name, "id bigint, source bigint, target bigint, cost float8, reverse_cost float8", data_set);
  }

  [[nodiscard]] int backend_pid() const { return PQbackendPID(connection_.get()); }

 private:
  Rows receive_last(int most_rows);
  void make_anew(const std::string& name, const std::string& columns);
  void put(std::string_view data);
  void end_copy();

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  Stopwatch since_sent_;
  double last_ms_ = 0;
};

}  // namespace minima::testing
