// Keeps DROP POLICY from deadlocking with a batch job.
//
// A batch job's record is stored in the comment on a policy of its table. DROP POLICY locks the policy and then the
// table. A part of the job would lock the table first, and the policy only when it writes the record. So a part starts
// by taking AccessShareLock on the policy, without waiting: it either gets to finish first, or gives way.
#include "pg/arguments.hpp"

namespace minima::pg {
namespace {

// C code, for from_postgres(). The caller must own the table, since only the owner can write the job's record, and no
// other role should be able to block the table's DDL.
bool try_lock_policy(Oid table) {
  HeapTuple entry = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
  if (entry == nullptr) return false;
  const Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(entry))->relowner;
  ReleaseSysCache(entry);
  if (!has_privs_of_role(GetUserId(), owner)) aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(table));

  const Oid policy = get_relation_policy_oid(table, "minima_job", true);
  if (!OidIsValid(policy)) return false;
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, MyDatabaseId, PolicyRelationId, policy, 0);
  return LockAcquire(&tag, AccessShareLock, false, true) != LOCKACQUIRE_NOT_AVAIL;
}

}  // namespace

MINIMA_FUNCTION(try_lock_record) {
  const Oid table = DatumGetObjectId(Arguments(fcinfo).datum("target"));
  return BoolGetDatum(from_postgres([table] { return try_lock_policy(table); }));
}

}  // namespace minima::pg
