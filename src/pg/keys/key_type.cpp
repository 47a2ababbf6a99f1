#include "pg/keys/key_type.hpp"

#include "pg/digest.hpp"

namespace minima::pg {
namespace {

// InvalidOid if the type has no default btree order.
Oid less_than_for(Oid type) {
  return from_postgres([type] { return lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr; });
}

bool fits(Oid column, Oid key) {
  return from_postgres([=] {
    if (is_integer(key)) return is_integer(column) && get_typlen(column) <= get_typlen(key);
    return !is_integer(column) && IsBinaryCoercible(column, key);
  });
}

}  // namespace

KeyType::KeyType(const char* function, const Arguments& arguments) : function_(function) {
  if (arguments.has(Arguments::kKey)) become(arguments.type(Arguments::kKey));
}

KeyType KeyType::of_first_column() {
  KeyType undecided;
  undecided.declared_ = InvalidOid;
  return undecided;
}

void KeyType::become(Oid type) {
  declared_ = type;
  from_postgres([this] {
    base_ = getBaseType(declared_);
    get_typlenbyval(base_, &length_, &by_value_);
    holds_oids_ = get_typtype(base_) != TYPTYPE_BASE || type_is_array(base_);
  });
  less_than_ = less_than_for(base_);
  if (OidIsValid(less_than_)) return;
  throw Error(Failure::wrong_type, fmt::format("ids need an order, and the type {} has none", type_name(type)),
              "Cast the id to a type that ORDER BY takes, such as text.");
}

void KeyType::admit(const std::string& what, Oid column, const char* hint) {
  if (!OidIsValid(declared_)) become(pg::is_integer(column) ? INT8OID : column);
  if (fits(column, base_)) return;
  const std::string wanted = base_ == INT8OID ? "smallint, integer or bigint" : type_name(declared_);
  std::string advice = "Cast it to that type.";
  if (function_ != nullptr && OidIsValid(less_than_for(column))) {
    advice = fmt::format("For such ids call minima.{}_by(NULL::{}, ...) with the same arguments.", function_,
                         type_name(column));
  }
  throw Error(Failure::wrong_type, fmt::format("{} must be {}, not {}", what, wanted, type_name(column)),
              hint != nullptr ? hint : advice);
}

void KeyType::check_domain(Datum value, Oid column) const {
  const Datum of_base = is_integer() ? Int64GetDatum(integer_of(value, column)) : value;
  from_postgres([&] { domain_check(of_base, false, declared_, nullptr, nullptr); });
}

Datum KeyType::detoasted(Datum value) {
  return from_postgres([value] { return PointerGetDatum(PG_DETOAST_DATUM(value)); });
}

Bytes KeyType::image_of(const Datum& key) const {
  if (by_value_) return bytes_of(std::span(&key, 1)).first(static_cast<std::size_t>(length_));
  const Size size_bytes =
      length_ > 0 ? static_cast<Size>(length_) : from_postgres([&] { return datumGetSize(key, false, length_); });
  return {reinterpret_cast<const std::uint8_t*>(DatumGetPointer(key)), size_bytes};
}

std::string KeyType::text_of(Datum key) const {
  if (is_integer()) return std::to_string(DatumGetInt64(key));
  return from_postgres([&] {
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(base_, &output, &is_varlena);
    return OidOutputFunctionCall(output, key);
  });
}

// Enums, arrays, ranges and composites contain OIDs, which a restore changes, so their text is hashed. Other types are
// hashed by their bytes, since their text can depend on settings, as a date's does.
std::uint64_t KeyType::digest_of(Datum key) const {
  if (is_integer()) return static_cast<std::uint64_t>(DatumGetInt64(key));
  if (!holds_oids_) return RowDigest::key_of(0, image_of(key));
  return RowDigest::key_of(0, bytes_of<char>(text_of(key)));
}

void KeyType::prepare_sort(SortSupport support) const {
  *support = {};
  support->ssup_cxt = CurrentMemoryContext;
  support->ssup_collation = type_is_collatable(base_) ? C_COLLATION_OID : InvalidOid;
  support->abbreviate = true;
  PrepareSortSupportFromOrderingOp(less_than_, support);
}

std::string RowId::label(const char* query_name) const {
  return key.isnull ? fmt::format("a vector of {} with a NULL id", query_name)
                    : fmt::format("vector {} of {}", type->text_of(key.value), query_name);
}

}  // namespace minima::pg
