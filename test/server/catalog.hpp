#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "support/commands.hpp"
#include "support/session.hpp"

namespace minima::testing {

// A release's script, such that this module lets it run. PostgreSQL looks for each function's symbol, so those that
// have gone become that of a function which only fails.
inline std::string released_script(const std::string& path) {
  return output_of(
      "sed -E 's/minima_(hold_(search|vectors)|held_(vector_)?(pairs|neighbors))/minima_lookup_distance/' " + path);
}

// Compares the extensions' objects in two databases, with their definitions, comments and privileges.
inline ::testing::AssertionResult have_same_objects(Session& one, Session& other) {
  constexpr const char* kObjects = R"(
  SELECT object, obj_description(objid, classid::regclass::text), CASE classid
      WHEN 'pg_proc'::regclass THEN (
        SELECT concat(proacl, CASE prokind WHEN 'a' THEN (
                 SELECT concat(to_jsonb(a) - '{aggfnoid,aggtranstype,aggmtranstype}'::text[], aggtranstype::regtype, proparallel)
                 FROM pg_aggregate AS a WHERE aggfnoid = objid) ELSE pg_get_functiondef(oid) END)
        FROM pg_proc WHERE oid = objid)
      WHEN 'pg_class'::regclass THEN (SELECT concat(relacl, pg_get_viewdef(oid)) FROM pg_class WHERE oid = objid)
      WHEN 'pg_type'::regclass THEN (
        SELECT concat(typinput, typoutput, typreceive, typsend, typstorage, typalign,
                      ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
                            WHERE attrelid = typrelid AND NOT attisdropped ORDER BY attnum))
        FROM pg_type WHERE oid = objid) END
  FROM pg_depend JOIN pg_extension ON oid = refobjid, pg_describe_object(classid, objid, 0) AS object
  WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND extname LIKE 'pg_minima%' ORDER BY 1)";
  const Rows a = one.run(kObjects);
  const Rows b = other.run(kObjects);
  if (a.size() < 100) return ::testing::AssertionFailure() << "pg_minima is not installed";
  if (a == b) return ::testing::AssertionSuccess();
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return ::testing::AssertionFailure() << "they differ at " << (in_a != a.end() ? ::testing::PrintToString(*in_a) : "")
                                       << " and " << (in_b != b.end() ? ::testing::PrintToString(*in_b) : "");
}

}  // namespace minima::testing
