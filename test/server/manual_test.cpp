// The examples of the README and the manual. Those of machines.md need nodes, and so are in proxy_test.cpp.
#include <fmt/core.h>

#include <filesystem>

#include "server/examples.hpp"
#include "server/on_device.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

// What the page's example for psql writes.
std::string picture_of(const char* page, const std::string& database) {
  return output_of(
      fmt::format(R"(sed -n '/^```psql/,/^```$/{{/```/d; s/ [a-z]*.svg$//; p}}' {} | psql -Xq -d {})", page, database));
}

class Manual : public OnDevice {
 protected:
  int run_page(const std::filesystem::path& page) {
    SCOPED_TRACE(page);
    return run_examples(session(),
                        output_of(fmt::format("sed 's/^CREATE EXTENSION/& IF NOT EXISTS/' '{}'", page.string())));
  }
};

// In one schema, as for a reader who tries them all.
TEST_P(Manual, EveryPage) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  EXPECT_GT(run_page("README.md"), 0);
  int examples = 0;
  for (const auto& page : std::filesystem::directory_iterator("docs")) {
    if (page.path().extension() == ".md" && page.path().stem() != "machines" && page.path().stem() != "routing")
      examples += run_page(page);
  }
  EXPECT_GT(examples, 30);
}

TEST_P(Manual, GroupsStayCurrentUnderChangesAtTheSameTime) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  run_page("docs/libraries.md");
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
  EXPECT_EQ(picture_of("docs/grids.md", R"("$MINIMA_TEST_CLUSTER")"), output_of("cat docs/maze.svg"));
}

TEST_P(Manual, TheExampleForPsqlPlotsTheSeries) {
  session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
  run_page("docs/series.md");
  EXPECT_EQ(picture_of("docs/series.md", R"("$MINIMA_TEST_CLUSTER options=-csearch_path=manual")"),
            output_of("cat docs/series.svg"));
}

TEST_P(Manual, TheTutorialOnRoutes) {
  if (session().run("SELECT FROM pg_available_extensions WHERE name = 'postgis'").empty()) GTEST_SKIP() << "no PostGIS";
  const Cluster cluster;
  EXPECT_GT(run_examples(*cluster.connect(GetParam()), output_of("cat docs/routing.md")), 8);
  // Versions of PostGIS differ in the digits.
  const auto layers_of = [](std::string svg) {
    for (std::size_t at = 0; (at = svg.find(" d=\"M", at)) != std::string::npos;)
      svg.replace(at, svg.find('/', at) - at, " drawn");
    return svg;
  };
  EXPECT_EQ(layers_of(picture_of("docs/routing.md", '"' + cluster.connection_string() + '"')),
            layers_of(output_of("cat docs/routing.svg")));
}

INSTANTIATE_ON_BOTH_DEVICES(Manual);

}  // namespace
}  // namespace minima::testing
