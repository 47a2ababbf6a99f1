#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/elements.hpp"
#include "core/input.hpp"
#include "core/inputs/misread.hpp"
#include "core/job.hpp"
#include "pg/digest.hpp"
#include "pg/keys/keys.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Turns the second column of a corpus query into bytes. This base class accepts the byte-vector types of
// pg/inputs/byte_types.hpp.
class DataColumn : public Immovable {
 public:
  explicit DataColumn(Reading reading) : reading_(reading), misread_(reading) {}

  // Called before a query's rows. Throws if the column has a wrong type. `name` is the SQL argument that holds the
  // query.
  void begin(const char* name, Oid type);
  // The result need only last until the next row. It is empty for a row that is left out.
  Bytes read(Datum value, const RowId& id);
  void finish() { misread_.check(query_name_); }

  // Of the bytes that read() gives for the current query.
  [[nodiscard]] virtual Element element() const { return Element::uint8; }
  // What stands for a row's bytes in the digest of a batch job.
  [[nodiscard]] virtual Bytes digested(Bytes data) const { return data; }
  [[nodiscard]] virtual bool is_parallel_safe() const { return true; }

 protected:
  virtual void admit(Oid type);
  // For any type but bytea.
  virtual Bytes convert(Datum value, const RowId& id) { return bytes_as(type_, value, id); }
  // Checks a row's bytes. Returns them, or nothing to leave the row out.
  virtual Bytes kept(Bytes data, const RowId& id) = 0;
  Bytes bytes_as(Oid type, Datum value, const RowId& id);

  [[nodiscard]] const char* query_name() const { return query_name_; }
  [[nodiscard]] Oid column_type() const { return type_; }

 private:
  void check_bits(std::uint64_t bits, const RowId& id);

  Reading reading_;
  MisreadRows misread_;
  const char* query_name_ = "";
  Oid type_ = InvalidOid;
  std::uint64_t first_bits_ = 0;
  std::string first_label_;
};

// The corpus queries of one search.
struct CorpusQueries {
  std::string query;
  std::optional<std::string> against;
  KeyType key_type;
  bool wants_digests = false;
};

// Runs a search's queries, each of which returns an id and the data. It writes the data to the job's input, and keeps
// the ids.
class Corpora {
 public:
  Corpora() = default;
  Corpora(const CorpusQueries& queries, InputBuffer& input, DataColumn& data);

  [[nodiscard]] const Keys& a() const { return sides_.front().keys; }
  [[nodiscard]] const Keys& b() const { return sides_.back().keys; }
  [[nodiscard]] bool has_against() const { return sides_.size() > 1; }
  [[nodiscard]] const RowDigest& digest_of_a() const { return sides_.front().digest; }
  [[nodiscard]] const RowDigest& digest_of_b() const { return sides_.back().digest; }
  [[nodiscard]] const KeyType& key_type() const { return key_type_; }

 private:
  struct Side {
    Keys keys;
    RowDigest digest;
  };

  void read(const char* name, const std::string& sql, InputBuffer& input, DataColumn& column);

  KeyType key_type_;
  bool wants_digests_ = false;
  std::vector<Side> sides_;
};

}  // namespace minima::pg
