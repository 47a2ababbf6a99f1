// The examples of the README and the manual. Those of machines.md need nodes, and so are in proxy_test.cpp.
#include <fmt/core.h>

#include <filesystem>

#include "server/examples.hpp"
#include "server/on_device.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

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
    if (page.path().extension() == ".md" && page.path().stem() != "machines") examples += run_page(page);
  }
  EXPECT_GT(examples, 30);
}

TEST_P(Manual, TheExampleForPsqlDrawsThePagesPicture) {
  EXPECT_EQ(
      output_of(
          R"(sed -n '/^```psql/,/^```$/{/```/d; s/ maze.svg$//; p}' docs/paths.md | psql -Xq -d "$MINIMA_TEST_CLUSTER")"),
      output_of("cat docs/maze.svg"));
}

INSTANTIATE_ON_BOTH_DEVICES(Manual);

}  // namespace
}  // namespace minima::testing
