// The check behind amvalidate(). Everything here is C code in the sense of guard.hpp.

#include "pg/index/method.hpp"

namespace minima::pg {
namespace {

// Whether the member is the extension's own operator for its strategy.
bool is_sound(const FormData_pg_amop& member) {
  const bool matches = member.amopstrategy == static_cast<int16>(Strategy::matches);
  const Oid float8_order = get_opclass_family(GetDefaultOpClass(FLOAT8OID, BTREE_AM_OID));
  return c_symbol_of(get_opcode(member.amopopr)) == (matches ? "lookup_matches" : "lookup_distance") &&
         member.amoplefttype == BYTEAOID && member.amopsortfamily == (matches ? InvalidOid : float8_order);
}

const char* fault_of(Oid opclass) {
  if (get_opclass_input_type(opclass) != BYTEAOID) return "is not for bytea";
  const Oid family = get_opclass_family(opclass);
  bool are_sound = true;
  CatCList* const members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(family));
  for (int i = 0; i < members->n_members; ++i)
    are_sound &= is_sound(*reinterpret_cast<Form_pg_amop>(GETSTRUCT(&members->members[i]->tuple)));
  ReleaseSysCacheList(members);
  if (!are_sound) return "has an operator that does not suit its strategy";
  const auto has = [family](Strategy strategy) { return OidIsValid(operator_of(family, strategy)); };
  if (has(Strategy::nearest_floats) != (has(Strategy::matches) || has(Strategy::nearest_bytes))) return nullptr;
  return "must have operators either for bytes or for float vectors";
}

}  // namespace

bool validate_class(Oid opclass) {
  const char* const fault = fault_of(opclass);
  if (fault == nullptr) return true;
  const ObjectAddress address{.classId = OperatorClassRelationId, .objectId = opclass, .objectSubId = 0};
  ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
          errmsg("%s %s", getObjectDescription(&address, false), fault));
  return false;
}

}  // namespace minima::pg
