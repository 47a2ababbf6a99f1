// The types that an index takes, and that can be looked up in one. The log holds a float vector as its components, and
// a hash as to_bytes() gives it, and a road as a LoggedEdge. pgvector's halfvec is widened to float32, which loses
// nothing.
#pragma once

#include <cstdint>
#include <optional>

#include "core/vectors/float_vector.hpp"
#include "pg/guard.hpp"
#include "pg/vectors/floats.hpp"

namespace minima::pg {

enum class ValueType : std::uint8_t {
  bytes,
  reals,
  doubles,
  vector,
  halfvec,
  int32,
  int64,
  hash_in_double,
  bits,
  edge
};

// C code, for from_postgres(). A type of another extension is known by its name, so only a superuser may have put it
// into an operator class. Returns nullopt if it is none of these.
std::optional<ValueType> value_type_of(Oid type);

constexpr bool is_float_type(ValueType type) { return type >= ValueType::reals && type <= ValueType::halfvec; }

// The value as the log would hold it, in the current memory context. For a bytea, the element is float32.
vectors::FloatVector stored_form(Datum value, ValueType type, const Label& what);
// The reverse, for pgvector's two types.
Datum pgvector_of(Bytes floats, ValueType type);

struct IndexedColumn {
  explicit IndexedColumn(Relation index);

  [[nodiscard]] Element element() const {
    if (!holds_floats) return Element::uint8;
    return type == ValueType::doubles ? Element::float64 : Element::float32;
  }
  // Whether the value is the text of a vector, which a bytea may hold by mistake.
  [[nodiscard]] bool is_text(Bytes value) const;
  // Whether a value of the class's type has the length that the index requires of bit strings.
  [[nodiscard]] bool has_its_bits(Bytes value) const;

  ValueType type;
  bool holds_floats;
  int bits = 0;  // of a column of bit strings, if it declares them
};

}  // namespace minima::pg
