// A row's data as a file has it, and as each type of column takes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/kinds.hpp"

namespace minima::cli {

struct Element {
  char type = 'u';  // 'u', 'i' or 'f', as in NumPy; 'x' for bytes that are no numbers; 'b' for the digits 0 and 1
  std::uint64_t bytes = 1;
  bool big_endian = false;
};

struct Value {
  std::string_view bytes;  // of the elements, one after the other
  Element element;
  Kind kind;
};

inline Value plain_bytes(std::string_view bytes, Kind kind = Kind::bytes) { return {bytes, {'x', 1}, kind}; }
inline Value fingerprint_value(std::string_view items) { return {items, {'i', 4}, Kind::fingerprints}; }

// What an array of such elements becomes in a column of bytea.
Kind kind_of(const Element& element);

struct DataColumn {
  enum class Form : std::uint8_t { other, bytea, floats, doubles, pgvector, items, integer, bits };

  // `type` is without its schema and its modifier, as in pg_type.
  static DataColumn of(std::string_view type, int modifier);

  [[nodiscard]] bool holds_floats() const {
    return form == Form::floats || form == Form::doubles || form == Form::pgvector;
  }
  [[nodiscard]] bool holds_hashes() const { return form == Form::integer || form == Form::bits; }

  Form form = Form::bytea;
  std::size_t bits = 0;  // of each hash; 0 where that may vary
};

// The value as the column's type reads it. Throws BadFile if it does not fit.
//
// In a bytea, floats and small signed or 16-bit integers become float32. The other integers keep their bytes, in the
// order of minima.to_bytes: 32-bit ones little-endian, and 64-bit ones with the highest byte first.
std::string text_for(const DataColumn& column, const Value& value);

}  // namespace minima::cli
