// The examples of the README and the manual. Those of machines.md need nodes, and so are in proxy_test.cpp.
#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <string>

#include "server/examples.hpp"
#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

// What the page's example for psql writes to that file.
std::string picture_of(const char* page, const char* file, const std::string& database) {
  return output_of(fmt::format(
      R"(sed -n '/^```psql/,/^```$/{{/```/d; p}}' {} | sed -E 's/ {}$//; s| [a-z]*.svg$| /dev/null|' | psql -Xq -d {})",
      page, file, database));
}

class Manual : public OnDevice {
 protected:
  int run_page(const std::filesystem::path& page) {
    SCOPED_TRACE(page);
    return run_examples(session(), output_of(fmt::format("cat '{}'", page.string())));
  }
};

// In one schema, as for a reader who tries them all.
TEST_P(Manual, EveryPage) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  const std::set<std::string> apart{"machines", "operations", "routing", "tutorial"};
  int examples = 0;
  for (const auto& page : std::filesystem::directory_iterator("docs")) {
    if (page.path().extension() == ".md" && !apart.contains(page.path().stem())) examples += run_page(page);
  }
  EXPECT_GT(examples, 20);
}

TEST_P(Manual, GroupsStayCurrentUnderChangesAtTheSameTime) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  session().run(R"(
      CREATE FUNCTION sound(tune int, seconds int) RETURNS bytea LANGUAGE sql
      RETURN (SELECT string_agg(sha256(int4send(tune) || int4send(i)), '' ORDER BY i) FROM generate_series(1, seconds) AS i);
      CREATE TABLE tracks (id bigint PRIMARY KEY, data bytea, name text);
      INSERT INTO tracks VALUES (5, sound(3, 60)), (6, sound(3, 60)))");
  run_examples(session(), output_of("sed -n '/^--  /d; /^## Duplicate, excerpt/,/^## Choose/p' docs/tutorial.md"));
  const auto groups = [&] {
    session().run("CALL update_duplicates()");
    return session().value("SELECT string_agg(id || ':' || group_id, ' ' ORDER BY id) FROM duplicate_groups");
  };
  Session one;
  Session other;
  one.run("SET search_path = manual; BEGIN; INSERT INTO tracks VALUES (10, sound(10, 100))");
  other.run("SET search_path = manual; BEGIN; INSERT INTO tracks VALUES (11, sound(10, 100)); COMMIT");
  EXPECT_EQ(groups(), "5:5 6:5");
  one.run("COMMIT");
  EXPECT_EQ(groups(), "5:5 6:5 10:10 11:10");

  // Only 12 joins 13 to the rest. It is deleted while its pairs are being stored.
  one.run("INSERT INTO tracks VALUES (12, sound(10, 93)), (13, sound(10, 86))");
  session().run("BEGIN");
  EXPECT_EQ(groups(), "5:5 6:5 10:10 11:10 12:10 13:10");
  one.run("DELETE FROM tracks WHERE id = 12");
  other.run("UPDATE tracks SET data = sound(10, 100) WHERE id = 6");
  session().run("COMMIT");
  EXPECT_EQ(groups(), "6:6 10:6 11:6");
}

TEST_P(Manual, TheExampleForPsqlDrawsThePagesPicture) {
  EXPECT_EQ(picture_of("docs/paths.md", "[a-z]*.svg", R"("$MINIMA_TEST_CLUSTER")"), output_of("cat docs/maze.svg"));
}

TEST_P(Manual, TheExampleForPsqlPlotsTheSeries) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  run_page("docs/series.md");
  EXPECT_EQ(picture_of("docs/series.md", "[a-z]*.svg", R"("$MINIMA_TEST_CLUSTER options=-csearch_path=manual")"),
            output_of("cat docs/series.svg"));
}

INSTANTIATE_ON_BOTH_DEVICES(Manual);

// These pages need other programs, and leave the choice of a device to the engine.
class FirstSteps : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
  }
};

class FirstStepsWithMusic : public FirstSteps {
 protected:
  void SetUp() override {
    FirstSteps::SetUp();
    if (!succeeds(
            "[ -d /usr/share/scummvm/drascula/audio ] && command -v sox >/dev/null && command -v fpcalc >/dev/null"))
      GTEST_SKIP() << "no drascula-music, sox or fpcalc";
  }

  // Runs the page's SQL, and its commands that make or load files. Returns what those print.
  static std::string run_page(const std::string& page) {
    const Cluster cluster;
    const auto session = cluster.connect("auto");
    const std::string client =
        fmt::format(R"(minima() {{ "$MINIMA_CLIENT" -d "{}" "$@"; }})", cluster.connection_string());
    std::string printed;
    const auto run_shell = [&](const std::string& line) {
      if (line.starts_with("cp ") || line.starts_with("rm ") || line.starts_with("sox ") || line.starts_with("minima "))
        printed += output_of(fmt::format("cd '{}'; {}; exec 2>&1; {}", cluster.folder(), client, line));
    };
    EXPECT_GT(run_examples(*session, output_of("sed 's/^CREATE EXTENSION/& IF NOT EXISTS/' " + page), run_shell), 3);
    return printed;
  }
};

TEST_F(FirstStepsWithMusic, TheReadme) {
  const std::string printed = run_page("README.md");
  EXPECT_TRUE(printed.starts_with("Loaded 32 rows")) << printed;
  // The group is of the two copies, and not of the tracks that share a passage.
  EXPECT_NE(printed.find(",\"music/track3.ogg\"\n"), std::string::npos) << printed;
  EXPECT_EQ(printed.find("track30"), std::string::npos) << printed;
}

TEST_F(FirstStepsWithMusic, TheTutorial) {
  const std::string printed = run_page("docs/tutorial.md");
  EXPECT_TRUE(printed.ends_with(",\"music/track7.ogg\"\n")) << printed;
}

TEST_F(FirstSteps, TheRecipesShutASearchAndGrantIt) {
  const Cluster cluster;
  const auto session = cluster.connect("cpu");
  session->run("CREATE ROLE stranger; GRANT CREATE ON SCHEMA public TO PUBLIC");
  const auto outcomes = [&](const std::string& role) {
    session->run("SET ROLE " + role);
    std::string all;
    for (const char* const call :
         {"SELECT minima.slice_pairs({}, 4, 4)", "SELECT minima.slice_pairs_by(NULL::int, {}, 4, 4)",
          "SELECT minima._slice_pairs({}, 4, 4)", "SELECT minima._slice_pairs_10({}, 4, 4)",
          "CALL minima.store_slice_pairs(current_user::text, {}, 4, 4)",
          "SELECT minima._hold('store_slice_pairs', to_jsonb(ROW({})))", "SELECT minima.slice_neighbors({}, 4, 4)"}) {
      all += outcome_of(*session, fmt::format(fmt::runtime(call), "'VALUES (1, 1), (2, 2)'")) == "42501" ? '-' : '+';
    }
    session->run("RESET ROLE");
    return all;
  };
  const std::string page = output_of("cat docs/operations.md");
  run_examples(*session, page);
  EXPECT_EQ(outcomes("stranger"), "------+");
  session->run("DROP OWNED BY auditor; DROP ROLE auditor; REVOKE EXECUTE ON ALL ROUTINES IN SCHEMA minima FROM PUBLIC");
  run_examples(*session, page.substr(page.find("## Roles")));
  EXPECT_EQ(outcomes("auditor"), "++++++-");
  EXPECT_EQ(session->value("SELECT count(*) FROM auditor"), "1");
}

TEST_F(FirstSteps, TheListOfFunctionsIsWhole) {
  const std::string page = output_of("cat docs/choosing.md");
  const Cluster cluster;
  const auto session = cluster.connect("cpu");
  session->run("CREATE EXTENSION pg_minima_proxy CASCADE");
  const Rows names = session->run(R"(
      SELECT proname FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_'
      UNION SELECT relname FROM pg_class WHERE relnamespace = 'minima'::regnamespace AND relkind = 'v')");
  EXPECT_GT(names.size(), 60);
  for (const auto& name : names) EXPECT_NE(page.find('`' + name[0] + '`'), std::string::npos) << name[0];
}

TEST_F(FirstSteps, TheTutorialOnRoutes) {
  if (Session().run("SELECT FROM pg_available_extensions WHERE name = 'postgis'").empty()) GTEST_SKIP() << "no PostGIS";
  const Cluster cluster;
  EXPECT_GT(run_examples(*cluster.connect("auto"), output_of("cat docs/routing.md")), 8);
  // Versions of PostGIS differ in the digits.
  const auto layers_of = [](std::string svg) {
    for (std::size_t at = 0; (at = svg.find(" d=\"M", at)) != std::string::npos;)
      svg.replace(at, svg.find('/', at) - at, " drawn");
    return svg;
  };
  for (const char* const file : {"routing.svg", "deliveries.svg"}) {
    EXPECT_EQ(layers_of(picture_of("docs/routing.md", file, '"' + cluster.connection_string() + '"')),
              layers_of(output_of(fmt::format("cat docs/{}", file))));
  }
}

}  // namespace
}  // namespace minima::testing
