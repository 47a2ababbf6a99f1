#include "pg/vectors/hash_column.hpp"

#include "core/slices/slicing.hpp"
#include "pg/inputs/byte_types.hpp"

namespace minima::pg {

void HashColumn::admit(Oid type) {
  DataColumn::admit(type);
  has_integers_ |= type == INT4OID;
}

Bytes HashColumn::convert(Datum value, const RowId& id) {
  if (!has_integers_ || column_type() != INT8OID) return DataColumn::convert(value, id);
  const auto label = [&] { return id.label(query_name()); };
  return bytes_as(INT4OID, as_integer_hash(static_cast<double>(DatumGetInt64(value)), label), id);
}

Bytes HashColumn::kept(Bytes hash, const RowId& id) {
  if (hash.empty() || hash.size() == size_bytes_) return hash;
  const std::string label = id.label(query_name());
  if (size_bytes_ > 0) {
    throw Error(Failure::bad_data,
                fmt::format("{} has {} bytes, but {} has {}", label, hash.size(), first_, size_bytes_),
                "All vectors of one call must have the same length. The slice functions compare unequal ones.");
  }
  if (hash.size() > slices::kMaxSliceBytes) {
    throw Error(
        Failure::past_limit,
        fmt::format("{} has {} bytes, which is past the limit of {}", label, hash.size(), slices::kMaxSliceBytes),
        "hamming_distance() has no such limit.");
  }
  size_bytes_ = hash.size();
  first_ = label;
  return hash;
}

}  // namespace minima::pg
