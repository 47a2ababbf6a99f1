#include "pg/index/column.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "core/inputs/misread.hpp"
#include "core/paths/table.hpp"
#include "pg/index/method.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/pgvector.hpp"

namespace minima::pg {
namespace {

// A float16's exponent and fraction, moved into the place of a float32's, give 2^-112 of its value. That also holds for
// the smallest ones, and pgvector stores none that is infinite.
constexpr int kMoreFractionBits = 13;

Bytes widened(Bytes halves) {
  const NewBytea floats(2 * halves.size());
  for (std::size_t i = 0; i < halves.size() / 2; ++i) {
    const std::uint32_t half = element_at<std::uint16_t>(halves.data(), i);
    set_element(floats.bytes.data(), i,
                std::bit_cast<float>(((half & 0x8000) << 16) | ((half & 0x7fff) << kMoreFractionBits)) * 0x1p112F);
  }
  return floats.bytes;
}

vectors::FloatVector hash_form(Datum value, Oid type) { return {bytes_of_value(value, type).value_or(Bytes())}; }

// A row with NULL or NaN is stored too, so that the write succeeds as it would without the index.
Bytes logged_edge(Datum value) {
  constexpr std::size_t kCount = paths::kEdgeColumns.size();
  static_assert(sizeof(paths::EdgeRow) == kCount * sizeof(Datum));
  std::array<Datum, kCount> columns{};
  std::array<bool, kCount> nulls{};
  from_postgres([&] {
    HeapTupleData row{};
    row.t_data = DatumGetHeapTupleHeader(value);
    row.t_len = HeapTupleHeaderGetDatumLength(row.t_data);
    TupleDesc description = lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(row.t_data), -1);
    if (std::cmp_not_equal(description->natts, kCount)) elog(ERROR, "the type edge_row has been altered");
    heap_deform_tuple(&row, description, columns.data(), nulls.data());
    ReleaseTupleDesc(description);
  });
  paths::LoggedEdge edge{.row = std::bit_cast<paths::EdgeRow>(columns)};
  for (std::size_t i = 0; i < kCount; ++i) edge.nulls |= static_cast<std::uint8_t>(nulls[i] ? 1U << i : 0);
  const NewBytea logged(edge.size_bytes());
  std::memcpy(logged.bytes.data(), &edge, logged.bytes.size());
  return logged.bytes;
}

std::uint16_t narrowed(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value * 0x1p-112F);
  return static_cast<std::uint16_t>(((bits >> 16) & 0x8000) | ((bits >> kMoreFractionBits) & 0x7fff));
}

}  // namespace

std::optional<ValueType> value_type_of(Oid type) {
  if (type == BYTEAOID) return ValueType::bytes;
  if (type == FLOAT4ARRAYOID) return ValueType::reals;
  if (type == FLOAT8ARRAYOID) return ValueType::doubles;
  if (type == INT4OID) return ValueType::int32;
  if (type == INT8OID) return ValueType::int64;
  if (type == FLOAT8OID) return ValueType::hash_in_double;
  if (type == BITOID || type == VARBITOID) return ValueType::bits;
  HeapTuple entry = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for type %u", type);
  const auto* const form = reinterpret_cast<Form_pg_type>(GETSTRUCT(entry));
  const std::string_view name = form->typlen == -1 && form->typtype == TYPTYPE_BASE ? NameStr(form->typname) : "";
  std::optional<ValueType> found;
  if (name == "vector") found = ValueType::vector;
  if (name == "halfvec") found = ValueType::halfvec;
  if (form->typtype == TYPTYPE_COMPOSITE && std::string_view(NameStr(form->typname)) == "edge_row")
    found = ValueType::edge;
  ReleaseSysCache(entry);
  return found;
}

vectors::FloatVector stored_form(Datum value, ValueType type, const Label& what) {
  switch (type) {
    case ValueType::reals:
    case ValueType::doubles:
      return floats_of_array(value, type == ValueType::reals ? FLOAT4OID : FLOAT8OID, what);
    case ValueType::vector:
      return {floats_of_pgvector(value)};
    case ValueType::halfvec:
      return {widened(floats_of_pgvector(value, sizeof(std::uint16_t)))};
    case ValueType::int32:
      return hash_form(value, INT4OID);
    case ValueType::int64:
      return hash_form(value, INT8OID);
    case ValueType::hash_in_double:  // inputs.sql says why
      return hash_form(as_integer_hash(DatumGetFloat8(value), what), INT4OID);
    case ValueType::bits:
      return hash_form(value, VARBITOID);
    case ValueType::edge:
      return {logged_edge(value)};
    case ValueType::bytes:
      break;
  }
  return {bytes_of_datum(value)};
}

Datum pgvector_of(Bytes floats, ValueType type) {
  const auto count = static_cast<std::uint32_t>(floats.size() / sizeof(float));
  const NewBytea made(sizeof count + (type == ValueType::vector ? floats.size() : floats.size() / 2));
  set_element(made.bytes.data(), 0, count);
  std::uint8_t* const components = made.bytes.data() + sizeof count;
  if (type == ValueType::vector) std::ranges::copy(floats, components);
  for (std::size_t i = 0; type == ValueType::halfvec && i < count; ++i)
    set_element(components, i, narrowed(element_at<float>(floats.data(), i)));
  return made.datum;
}

IndexedColumn::IndexedColumn(Relation index) {  // NOLINT(cppcoreguidelines-pro-type-member-init)
  from_postgres([&] {
    const std::optional<ValueType> found = value_type_of(index->rd_opcintype[0]);
    if (!found) elog(ERROR, "a minima index cannot hold the type %s", format_type_be(index->rd_opcintype[0]));
    type = *found;
    holds_floats =
        is_float_type(type) || (type == ValueType::bytes && has_strategy(index->rd_opfamily[0], Strategy::cosine));
    int32 modifier = TupleDescAttr(index->rd_att, 0)->atttypmod;
    if (type == ValueType::bits) getBaseTypeAndTypmod(TupleDescAttr(index->rd_att, 0)->atttypid, &modifier);
    bits = type == ValueType::bits ? std::max(modifier, 0) : 0;
  });
}

bool IndexedColumn::is_text(Bytes value) const {
  return type == ValueType::bytes && is_vector_text(value, holds_floats ? Reading::floats : Reading::slices);
}

bool IndexedColumn::has_its_bits(Bytes value) const {
  return type != ValueType::bits || std::cmp_equal(bits_in(value, VARBITOID), bits);
}

}  // namespace minima::pg
