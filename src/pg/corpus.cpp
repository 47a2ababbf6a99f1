#include "pg/corpus.hpp"

#include "core/corpus.hpp"
#include "core/error.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/query.hpp"
#include "pg/spilled_rows.hpp"
#include "pg/toast.hpp"

namespace minima::pg {
namespace {

void check_columns(const char* name, std::span<const Column> columns, KeyType& key_type) {
  require_columns(name, columns, 2, "two columns, an id and the data",
                  "For example: 'SELECT id, data FROM recordings'.");
  const bool seem_swapped =
      is_integer(columns[1].type) && (is_byte_type(columns[0].type) || !is_byte_type(columns[1].type));
  key_type.admit(fmt::format("the id, the first column of {},", name), columns[0].type,
                 seem_swapped && !is_integer(columns[0].type) ? "Select the id first and the data second." : nullptr);
}

}  // namespace

void DataColumn::begin(const char* name, Oid type) {
  query_name_ = name;
  type_ = type;
  admit(type);
}

Bytes DataColumn::read(Datum value, const RowId& id) {
  if (type_ != BYTEAOID) return kept(convert(value, id), id);
  const Bytes given = bytes_of_datum(value);
  if (given.empty()) return {};
  if (!is_restoring()) {
    if (is_vector_text(given, reading_)) refuse_vector_text(given, reading_, id.label(query_name_));
    misread_.add(given);
  }
  return kept(given, id);
}

void DataColumn::admit(Oid type) {
  if (is_byte_type(type)) return;
  throw Error(
      Failure::wrong_type,
      fmt::format("the data, the second column of {}, must be bytea, integer[], integer, bigint or bits, not {}",
                  query_name_, type_name(type)),
      conversion_to_bytes(type));
}

Bytes DataColumn::bytes_as(Oid type, Datum value, const RowId& id) {
  const std::optional<Bytes> bytes = bytes_of_value(value, type);
  if (!bytes) throw Error(Failure::bad_data, fmt::format("{} contains NULL", id.label(query_name_)));
  if (type == BITOID || type == VARBITOID) check_bits(bits_in(*bytes, type), id);
  return *bytes;
}

// A bit string is filled to a whole byte with zeros, which must not be compared with another's real bits.
void DataColumn::check_bits(std::uint64_t bits, const RowId& id) {
  if (bits == 0) return;
  if (first_bits_ == 0) {
    first_bits_ = bits;
    first_label_ = id.label(query_name_);
  }
  if (bits == first_bits_ || (bits % 8 == 0 && first_bits_ % 8 == 0)) return;
  throw Error(Failure::bad_data,
              fmt::format("{} has {} bits, but {} has {}", id.label(query_name_), bits, first_label_, first_bits_),
              "Bit strings that end inside a byte must all have the same length.");
}

Corpora::Corpora(const CorpusQueries& queries, InputBuffer& input, DataColumn& data)
    : key_type_(queries.key_type), wants_digests_(queries.wants_digests) {
  read("query", queries.query, input, data);
  if (queries.against) read("against", *queries.against, input, data);
}

void Corpora::read(const char* name, const std::string& sql, InputBuffer& input, DataColumn& column) {
  Side& side = sides_.emplace_back();
  CorpusWriter writer(input, name, Interrupts(check_for_interrupts));
  Reservation reservation;
  SpilledRows spilled(key_type_);
  ToastReader toast;
  Oid id_type = InvalidOid;
  bool is_varlena = false;
  std::uint64_t row_number = 0;

  const auto begin = [&](std::span<const Column> columns) {
    check_columns(name, columns, key_type_);
    side.keys = Keys(key_type_);
    id_type = columns[0].type;
    is_varlena = from_postgres([&] { return get_typlen(columns[1].type); }) == -1;
    column.begin(name, columns[1].type);
  };
  const auto memory_bytes = [&] { return writer.memory_bytes() + side.keys.memory_bytes() + spilled.size_bytes(); };
  const auto add = [&](Datum key, Bytes data) {
    writer.add(data);
    side.keys.add(key);
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    ++row_number;
    if (nulls[1]) return;
    const Datum key = nulls[0] ? 0 : key_type_.key_of(values[0], id_type);
    const Bytes data = column.read(is_varlena ? toast.fetch(values[1]) : values[1],
                                   {.type = &key_type_, .key = {.value = key, .isnull = nulls[0]}});
    if (data.empty()) return;
    if (nulls[0]) {
      throw Error(Failure::bad_data, fmt::format("row {} of {} has a NULL id", row_number, name),
                  "Give it an id, or leave it out with WHERE.");
    }
    if (wants_digests_) side.digest.add(key_type_.digest_of(key), column.digested(data));
    reservation.cover_without_evicting(memory_bytes() + data.size()) ? add(key, data) : spilled.add(key, data);
  };
  read_query(name, sql, {.begin = begin, .row = row, .is_parallel_safe = [&] { return column.is_parallel_safe(); }});
  toast.finish();
  column.finish();
  reservation.cover(memory_bytes());
  spilled.drain(add);
  writer.finish(side.keys.sort_distinct(name), column.element());
}

}  // namespace minima::pg
