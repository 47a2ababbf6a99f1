// Each release in test/releases is installed with what it stored, and updated to this version.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "server/on_device.hpp"
#include "support/commands.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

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

// Under a version of its own, since the release may be this very version. An empty script leads from there to it.
void install_release(const Cluster& cluster, Session& session, const std::filesystem::path& release,
                     const std::string& name) {
  const std::string version = release.filename();
  std::filesystem::copy_file(release / (name + ".sql"), cluster.script(fmt::format("{}--frozen{}.sql", name, version)));
  std::ofstream(cluster.script(fmt::format("{0}--frozen{1}--{1}.sql", name, version))) << '\n';
  session.run(fmt::format("CREATE EXTENSION {} VERSION 'frozen{}' CASCADE", name, version));
}

void expect_stored_data_to_work(Session& session) {
  EXPECT_EQ(session.run(
                "SELECT start_vid, agg_cost FROM stored.graphs, minima.path_cost(graph, ARRAY[10, 30], ARRAY[10, 30])"),
            (Rows{{"10", "5.5"}, {"30", "7"}}));
  for (const auto& [kind, arguments] :
       {std::pair("pairs", "90.5, lags => '[-6,8)'"), {"neighbors", "2, metric => 'hamming'"}}) {
    EXPECT_EQ(session.value(fmt::format("SELECT parts_done FROM minima.jobs WHERE target = 'stored.{}'", kind)), "3");
    session.run(
        fmt::format("CALL minima.store_slice_{0}('stored.{0}', 'TABLE stored.corpus', 4, 2, {1})", kind, arguments));
    EXPECT_EQ(session.run(fmt::format("TABLE stored.{} ORDER BY 1, 2", kind)),
              session.run(fmt::format("SELECT * FROM minima.slice_{}('TABLE stored.corpus', 4, 2, {}) ORDER BY 1, 2",
                                      kind, arguments)));
  }
}

class Upgrade : public OnDevice {};

TEST_P(Upgrade, EachReleaseBecomesANewInstallationAndKeepsItsData) {
  std::vector<std::string> extensions{"pg_minima"};
  if (has_plproxy()) extensions.emplace_back("pg_minima_proxy");
  const Cluster cluster("minima.device = " + GetParam());
  const auto fresh = cluster.connect(GetParam());
  fresh->run(fmt::format("CREATE EXTENSION IF NOT EXISTS {} CASCADE", extensions.back()));
  const Rows expected = fresh->run(kObjects);
  ASSERT_GT(expected.size(), 100);

  int releases = 0;
  for (const auto& release : std::filesystem::directory_iterator("test/releases")) {
    if (!release.is_directory()) continue;
    SCOPED_TRACE(release.path());
    fresh->run(fmt::format("CREATE DATABASE release{}", ++releases));
    const std::string database = fmt::format("{} dbname=release{}", cluster.connection_string(), releases);
    Session user(database);
    for (const std::string& name : extensions) install_release(cluster, user, release, name);
    Session(database).run(output_of(fmt::format("cat '{}/stored.sql'", release.path().string())));
    for (const std::string& name : extensions) user.run(fmt::format("ALTER EXTENSION {} UPDATE", name));

    const Rows found = user.run(kObjects);
    const auto [updated, wanted] = std::ranges::mismatch(found, expected);
    EXPECT_TRUE(found == expected) << "see docs/releasing.md; they differ at "
                                   << (updated != found.end() ? updated->front() : wanted->front());
    expect_stored_data_to_work(user);
  }
  EXPECT_GT(releases, 0);
}

INSTANTIATE_ON_BOTH_DEVICES(Upgrade);

}  // namespace
}  // namespace minima::testing
