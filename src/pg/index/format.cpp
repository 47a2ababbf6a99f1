#include "pg/index/format.hpp"

namespace minima::pg {

Meta read_meta(Relation index) {
  const Meta meta = from_postgres([index] {
    const Buffer buffer = ReadBuffer(index, kMetaBlock);
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    const Meta own = contents_of<Meta>(BufferGetPage(buffer));
    UnlockReleaseBuffer(buffer);
    return own;
  });
  if (meta.magic != kIndexMagic) throw_corrupt(index, kMetaBlock);
  if (meta.format == kIndexFormat) return meta;
  from_postgres([&] {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("index \"%s\" has format %u, which this release does not know", RelationGetRelationName(index),
                   meta.format),
            errhint("Upgrade pg_minima, or REINDEX it."));
  });
  pg_unreachable();
}

void throw_corrupt(Relation index, std::uint64_t block) {
  from_postgres([=] {
    ereport(
        ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
        errmsg("index \"%s\" is damaged at block %u", RelationGetRelationName(index), static_cast<BlockNumber>(block)),
        errhint("REINDEX it."));
  });
  pg_unreachable();
}

}  // namespace minima::pg
