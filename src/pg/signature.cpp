#include "pg/signature.hpp"

#include <map>
#include <set>

#include "pg/guard.hpp"
#include "pg/upgrade.hpp"

namespace minima::pg {
namespace {

// C code, for from_postgres(). The defaults of the last arguments.
List* defaults_in(HeapTuple entry) {
  bool is_null = false;
  const Datum tree = SysCacheGetAttr(PROCOID, entry, Anum_pg_proc_proargdefaults, &is_null);
  return is_null ? NIL : static_cast<List*>(stringToNode(TextDatumGetCString(tree)));
}

FunctionSignature signature_in_catalog(Oid function) {
  Oid* types = nullptr;
  char** names = nullptr;
  List* defaults = NIL;
  const FormData_pg_proc* const own = from_postgres([&] {
    HeapTuple entry = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));
    if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
    char* modes = nullptr;
    get_func_arg_info(entry, &types, &names, &modes);
    defaults = defaults_in(entry);
    return reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry));
  });
  if (own->provolatile != PROVOLATILE_IMMUTABLE || names == nullptr) check_updated();
  FunctionSignature signature;
  for (int i = 0; i < own->pronargs; ++i) {
    const int place = i - (own->pronargs - own->pronargdefaults);
    const auto* const value = place >= 0 ? static_cast<const Const*>(list_nth(defaults, place)) : nullptr;
    signature.push_back({.name = names != nullptr ? names[i] : "",
                         .type = types[i],
                         .defaults_to_null = value != nullptr && IsA(value, Const) && value->constisnull});
  }
  return signature;
}

// A cache by function OID. It is cleared whenever any entry of pg_proc is invalidated.
std::map<Oid, const FunctionSignature*>& signatures() {
  static std::map<Oid, const FunctionSignature*> known = [] {
    from_postgres([] { CacheRegisterSyscacheCallback(PROCOID, [](Datum, int, uint32) { signatures().clear(); }, 0); });
    return std::map<Oid, const FunctionSignature*>();
  }();
  return known;
}

}  // namespace

const FunctionSignature& signature_of(Oid function) {
  static std::set<FunctionSignature> kept;
  if (const auto known = signatures().find(function); known != signatures().end()) return *known->second;
  const FunctionSignature& signature = *kept.insert(signature_in_catalog(function)).first;
  signatures()[function] = &signature;
  return signature;
}

// Without a check of privileges on the schema, which a view's reader need not have.
Oid routine_named(const char* name) {
  return from_postgres([name] {
    const Oid schema = get_namespace_oid("minima", false);
    Oid found = InvalidOid;
    CatCList* const namesakes = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
    for (int i = 0; i < namesakes->n_members; ++i) {
      const auto* const own = reinterpret_cast<Form_pg_proc>(GETSTRUCT(&namesakes->members[i]->tuple));
      if (own->pronamespace == schema) found = own->oid;
    }
    ReleaseSysCacheList(namesakes);
    return found;
  });
}

bool may_execute(Oid function) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
  return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

}  // namespace minima::pg
