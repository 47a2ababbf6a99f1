// Reads pgvector's type `vector` directly, since its cast to real[] takes several times as long as reading the table.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.hpp"
#include "core/elements.hpp"
#include "core/error.hpp"
#include "pg/arguments.hpp"

namespace minima::pg {

inline bool is_pgvector(Oid type) {
  return from_postgres([type] {
    const Oid extension = get_extension_oid("vector", true);
    if (!OidIsValid(extension) || getExtensionOfObject(TypeRelationId, type) != extension) return false;
    HeapTuple entry = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
    if (entry == nullptr) return false;
    const auto* const form = reinterpret_cast<Form_pg_type>(GETSTRUCT(entry));
    const bool found = std::string_view(NameStr(form->typname)) == "vector" && form->typlen == -1;
    ReleaseSysCache(entry);
    return found;
  });
}

// The layout is that of pgvector's vector.h: the number of dimensions in 16 bits, 16 bits of zeros, and the floats. A
// halfvec has the same, with floats of 2 bytes.
inline Bytes floats_of_pgvector(Datum value, std::size_t float_bytes = sizeof(float)) {
  const Bytes stored = bytes_of_datum(value);
  if (stored.size() >= sizeof(std::uint32_t)) {
    const Bytes floats = stored.subspan(sizeof(std::uint32_t));
    if (element_at<std::uint32_t>(stored.data(), 0) * float_bytes == floats.size()) return floats;
  }
  throw Error(Failure::wrong_type, "this version of pgvector stores its vectors in an unknown way",
              "Cast the column in the query: embedding::real[].");
}

}  // namespace minima::pg
