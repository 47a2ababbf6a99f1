#include "pg/upgrade.hpp"

#include <string>
#include <string_view>
#include <utility>

#include "core/ipc/build.hpp"
#include "pg/arguments.hpp"

namespace minima::pg {
namespace {

// C code, for from_postgres().
const char* installed_release() {
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ, CStringGetDatum("pg_minima"));
  Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, ExtensionNameIndexId, true, nullptr, 1, &key);
  HeapTuple entry = systable_getnext(scan);
  if (entry == nullptr) elog(ERROR, "this database lacks the extension pg_minima");
  bool is_null = false;
  const char* const release =
      TextDatumGetCString(heap_getattr(entry, Anum_pg_extension_extversion, RelationGetDescr(catalog), &is_null));
  systable_endscan(scan);
  table_close(catalog, AccessShareLock);
  return release;
}

}  // namespace

void check_updated() {
  const std::string own(ipc::version());
  from_postgres([&] {
    const char* const installed = installed_release();
    if (own == installed) return;
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("pg_minima is release %s in this database, but this connection has loaded the files of %s",
                   installed, own.c_str()),
            errhint("As a superuser, run ALTER EXTENSION pg_minima UPDATE. If that is done, connect again."));
  });
}

// A dump names a procedure by the arguments that it had in its release. Each of ours has one form, so its name will do.
MINIMA_FUNCTION(match_procedures_by_name) {
  const bool is_triggered = CALLED_AS_EVENT_TRIGGER(fcinfo);
  if (!is_triggered) throw Error(Failure::bad_argument, "this function is only for an event trigger");
  const Node* const statement = reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree;
  const auto* const grant = reinterpret_cast<const GrantStmt*>(statement);
  if (!IsA(statement, GrantStmt) || grant->objtype != OBJECT_PROCEDURE || grant->targtype != ACL_TARGET_OBJECT)
    return 0;
  for (int i = 0; i < list_length(grant->objects); ++i) {
    auto& named = *static_cast<ObjectWithArgs*>(list_nth(grant->objects, i));
    const auto word = [&](int place) { return std::string_view(strVal(list_nth(named.objname, place))); };
    if (list_length(named.objname) != 2 || word(0) != "minima" || !word(1).starts_with("store_")) continue;
    named.objargs = named.objfuncargs = NIL;
    named.args_unspecified = true;
  }
  return 0;
}

// For src/script/privileges.sql. After an error PostgreSQL resets the variable itself.
MINIMA_FUNCTION(run_outside_script) {
  const std::string statement = Arguments(fcinfo).text("statement");
  from_postgres([&] {
    const bool was_creating = std::exchange(creating_extension, false);
    SPI_connect();
    SPI_execute(statement.c_str(), false, 0);
    SPI_finish();
    creating_extension = was_creating;
  });
  return 0;
}

}  // namespace minima::pg
