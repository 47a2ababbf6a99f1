#include "pg/signature.hpp"

#include <map>
#include <set>
#include <string_view>

#include "pg/guard.hpp"

namespace minima::pg {
namespace {

using Names = std::vector<std::string>;

// Release 0.1.0 declares these functions without argument names. This module must work with that SQL until the
// extension is updated.
Names names_in_first_release(std::string_view function) {
  if (function == "_slice_pairs") {
    return {"query", "size", "shift", "max_distance", "against", "part", "parts", "metric", "lags", "min_activity"};
  }
  if (function == "_hold_search") {
    return {"query", "size", "shift", "k", "max_distance", "against", "metric", "lags", "min_activity"};
  }
  if (function == "_slice_matrix") return {"query", "size", "shift", "metric", "lags", "min_activity"};
  if (function == "_vector_pairs") return {"query", "max_distance", "metric", "against"};
  if (function == "_photon_transport") return {"scene", "photons", "seed"};
  if (function == "_closest_pair_add") return {"state", "id", "data", "size", "shift"};
  if (function == "_elementwise_min_add") return {"state", "data", "element"};
  return {};
}

FunctionSignature signature_in_catalog(Oid function) {
  Oid* types = nullptr;
  char** names = nullptr;
  const int count = from_postgres([&] {
    HeapTuple entry = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
    char* modes = nullptr;
    get_func_arg_info(entry, &types, &names, &modes);
    const int inputs = reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry))->pronargs;  // result columns come after them
    ReleaseSysCache(entry);
    return inputs;
  });
  return {.names = names != nullptr ? Names(names, names + count)
                                    : names_in_first_release(from_postgres([&] { return get_func_name(function); })),
          .types = {types, types + count}};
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

}  // namespace minima::pg
