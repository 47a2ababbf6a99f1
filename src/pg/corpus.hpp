#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/input.hpp"
#include "core/job.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// The ids of a corpus, for turning the indexes in a job's results back into them.
class Ids {
 public:
  Ids() = default;
  explicit Ids(std::vector<std::int64_t> ids);

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] std::int64_t at(std::size_t index) const;

 private:
  std::vector<std::int64_t> ids_;
  std::unique_ptr<Reservation> reservation_;
};

// Turns the second column of a corpus query into bytes. This base class takes the types that stand for byte vectors.
class DataColumn : public Immovable {
 public:
  // Comes before a query's rows, and refuses a wrong type. `name` is the argument's.
  virtual void begin(const char* name, Oid type);
  // The result need only last until the next row. The id is for messages; a row may lack it.
  virtual Bytes bytes(Datum value, std::optional<std::int64_t> id);
  [[nodiscard]] virtual bool is_parallel_safe() const { return true; }

 private:
  const char* query_name_ = "";
  Oid byte_type_ = InvalidOid;
};

// The corpus queries of one search.
struct CorpusQueries {
  std::string query;
  std::optional<std::string> against;
};

// Runs the queries, each of an integer id and the data, and adds their rows to the input.
class Corpora {
 public:
  Corpora() = default;
  Corpora(const CorpusQueries& queries, InputBuffer& input, DataColumn&& data = DataColumn());

  [[nodiscard]] const Ids& a() const { return a_; }
  [[nodiscard]] const Ids& b() const { return b_ ? *b_ : a_; }

 private:
  Ids a_;
  std::optional<Ids> b_;
};

// Counts the ranks of neighbours, which come by a and then nearest first.
class Ranks {
 public:
  std::int32_t next(std::uint32_t a) {
    rank_ = std::exchange(a_, a) == a ? rank_ + 1 : 1;
    return rank_;
  }

 private:
  std::uint32_t a_ = 0;
  std::int32_t rank_ = 0;
};

}  // namespace minima::pg
