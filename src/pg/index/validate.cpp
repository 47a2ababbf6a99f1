// The check behind amvalidate(). Everything here is C code in the sense of guard.hpp.

#include "pg/index/column.hpp"
#include "pg/index/method.hpp"

namespace minima::pg {
namespace {

// Whether the member is the extension's own operator for its strategy, or one on pgvector's types.
bool is_sound(const FormData_pg_amop& member) {
  const auto strategy = static_cast<Strategy>(member.amopstrategy);
  const std::string_view symbol = c_symbol_of(get_opcode(member.amopopr));
  if (strategy == Strategy::matches) return symbol == "lookup_matches" && member.amopsortfamily == InvalidOid;
  if (member.amopsortfamily != float_order_family()) return false;
  if (symbol == "lookup_distance") return strategy <= Strategy::cosine;
  if (!symbol.empty()) return strategy >= Strategy::cosine && strategy_named(symbol) == member.amopstrategy;
  if (strategy == Strategy::hamming) return member.amoplefttype == BITOID && member.amoprighttype == BITOID;
  const std::optional<ValueType> type = value_type_of(member.amoplefttype);
  return strategy >= Strategy::cosine && member.amoprighttype == member.amoplefttype &&
         (type == ValueType::vector || type == ValueType::halfvec);
}

const char* fault_of(Oid opclass) {
  const std::optional<ValueType> type = value_type_of(get_opclass_input_type(opclass));
  if (!type || type == ValueType::hash_in_double) return "is for a type that the index cannot hold";
  const Oid family = get_opclass_family(opclass);
  if (OidIsValid(find_operator(family, [](const FormData_pg_amop& own) { return !is_sound(own); })))
    return "has an operator that does not suit its strategy";
  if (type == ValueType::edge) return nullptr;
  const auto has = [family](Strategy strategy) { return has_strategy(family, strategy); };
  const bool of_floats = has(Strategy::cosine);
  const bool of_bytes = has(Strategy::matches) || has(Strategy::slice_distance) || has(Strategy::hamming);
  if (of_floats != of_bytes && (type == ValueType::bytes || is_float_type(*type) == of_floats)) return nullptr;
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
