#pragma once

#include <cstdint>
#include <string>

#include "core/bytes.hpp"
#include "pg/arguments.hpp"
#include "pg/query.hpp"

namespace minima::pg {

// The type of a call's ids. A plain function uses bigint. Its twin, NAME_by, takes any type with a default btree order.
class KeyType {
 public:
  // bigint, for a function that has no twin.
  KeyType() = default;
  // Takes the type of the argument `key`, if there is one. `function` is the plain function's name, for hints.
  KeyType(const char* function, const Arguments& arguments);
  // The first column passed to admit() decides.
  static KeyType of_first_column();

  [[nodiscard]] Oid oid() const { return declared_; }
  [[nodiscard]] bool is_integer() const { return pg::is_integer(base_); }
  [[nodiscard]] bool is_by_value() const { return by_value_; }

  // Throws unless the values of a column of type `column` can serve as these ids. `what` names the column in the
  // message, and `hint` replaces the usual hint.
  void admit(const std::string& what, Oid column, const char* hint = nullptr);

  // Converts a value of an admitted column to a key. An integer becomes a bigint, and a varlena is fully detoasted.
  [[nodiscard]] Datum key_of(Datum value, Oid column) const {
    if (declared_ != base_) check_domain(value, column);
    if (is_integer()) return Int64GetDatum(integer_of(value, column));
    return length_ == -1 ? detoasted(value) : value;
  }

  // The bytes that a key consists of. Equal keys may differ in them, as 1.0 and 1.00 do.
  [[nodiscard]] Bytes image_of(const Datum& key) const;
  [[nodiscard]] std::string text_of(Datum key) const;
  // A digest of a key that stays the same after a dump and restore. For an integer it is the integer itself.
  [[nodiscard]] std::uint64_t digest_of(Datum key) const;

  // C code, for from_postgres(). Text compares under the "C" collation, so that no locale changes an answer.
  void prepare_sort(SortSupport support) const;

 private:
  void become(Oid type);
  void check_domain(Datum value, Oid column) const;
  static Datum detoasted(Datum value);

  const char* function_ = nullptr;
  Oid declared_ = INT8OID;  // InvalidOid until the query's column decides
  Oid base_ = INT8OID;      // the base type if declared_ is a domain, and otherwise the same
  Oid less_than_ = InvalidOid;
  std::int16_t length_ = sizeof(std::int64_t);
  bool by_value_ = true;
  bool holds_oids_ = false;
};

// A row's id, for messages.
struct RowId {
  const KeyType* type = nullptr;
  NullableDatum key{.value = 0, .isnull = true};

  // Such as "vector 7 of query".
  [[nodiscard]] std::string label(const char* query_name) const;
};

}  // namespace minima::pg
