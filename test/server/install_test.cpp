// The extensions' scripts run as a superuser, in a database whose owner need not be one.
#include <fmt/core.h>

#include <fstream>
#include <memory>
#include <string>

#include "server/catalog.hpp"
#include "server/with_engine.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

class Scripts : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
    cluster_ = std::make_unique<Cluster>();
    cluster_->connect("cpu")->run("CREATE ROLE app");
    for (const std::string name : {"pg_minima", "pg_minima_proxy"}) {
      std::ofstream(cluster_->script(name + "--0.1.0.sql")) << released_script("test/releases/0.1.0/" + name + ".sql");
    }
  }

  std::unique_ptr<Session> database_of_app() {
    cluster_->connect("cpu")->run(fmt::format("CREATE DATABASE d{} OWNER app", ++databases_));
    return std::make_unique<Session>(fmt::format("{} dbname=d{}", cluster_->connection_string(), databases_));
  }

  // Runs the statement for each extension, whose name stands for {}.
  static void for_extensions(Session& session, const char* statement) {
    session.run(fmt::format(fmt::runtime(statement), "pg_minima"));
    session.run(fmt::format(fmt::runtime(statement), "pg_minima_proxy"));
  }

 private:
  std::unique_ptr<Cluster> cluster_;
  int databases_ = 0;
};

constexpr const char* kInstall = "CREATE EXTENSION {} CASCADE";
constexpr const char* kUpdate = "ALTER EXTENSION {} UPDATE";

TEST_F(Scripts, RefuseASchemaThatAnotherRoleHasAHandIn) {
  struct Case {
    const char* change;
    const char* cause;
    const char* undoing;
  };
  for (const auto& [change, cause, undoing] :
       {Case{"ALTER SCHEMA minima OWNER TO app", "belongs to app", "ALTER SCHEMA minima OWNER TO CURRENT_USER"},
        Case{"GRANT CREATE ON SCHEMA minima TO app", "lets app create", "REVOKE CREATE ON SCHEMA minima FROM app"},
        Case{"GRANT CREATE ON SCHEMA minima TO PUBLIC", "lets PUBLIC create",
             "REVOKE CREATE ON SCHEMA minima FROM PUBLIC"},
        Case{"CREATE FUNCTION minima.f() RETURNS int RETURN 1; ALTER FUNCTION minima.f OWNER TO app",
             "holds functions of app", "DROP FUNCTION minima.f"}}) {
    const auto session = database_of_app();
    const auto expect_refusal = [&, change = change, cause = cause, undoing = undoing](const std::string& statement) {
      session->run(change);
      EXPECT_TRUE(mentions(error_of(*session, statement), {"42501", cause})) << statement;
      session->run(undoing);
      session->run(statement);
    };
    session->run("CREATE SCHEMA minima");
    expect_refusal("CREATE EXTENSION pg_minima");
    expect_refusal("CREATE EXTENSION pg_minima_proxy CASCADE");
    session->run("DROP EXTENSION pg_minima CASCADE; CREATE EXTENSION pg_minima VERSION '0.1.0'");
    expect_refusal("ALTER EXTENSION pg_minima UPDATE");
  }
}

// These match the scripts' calls better than the built-in ones.
TEST_F(Scripts, BindNoNameToAnotherRolesFunction) {
  const auto session = database_of_app();
  session->run(R"(SET ROLE app;
      CREATE FUNCTION public.cardinality(int[]) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RAISE 'called'; END $$;
      CREATE FUNCTION public.format(text, text, text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE 'called'; END $$;
      RESET ROLE)");
  for_extensions(*session, kInstall);
  EXPECT_EQ(
      session->value("SELECT count(*) FROM pg_depend JOIN pg_proc ON oid = refobjid AND refclassid = pg_proc.tableoid "
                     "WHERE proowner = 'app'::regrole"),
      "0");
}

TEST_F(Scripts, MakeTheSameUnderAnySettingsAndLeaveThePathAlone) {
  constexpr const char* kOddSettings =
      "SET standard_conforming_strings = off; SET backslash_quote = off; SET array_nulls = off; SET "
      "transform_null_equals = on;"
      "SET quote_all_identifiers = on; SET extra_float_digits = -15; SET plpgsql.variable_conflict = use_variable;"
      "SET search_path = public, pg_catalog; SET DateStyle = 'SQL, DMY'; SET bytea_output = escape";
  const auto plain = database_of_app();
  for_extensions(*plain, kInstall);
  for (const char* const statement : {kInstall, kUpdate}) {
    const auto odd = database_of_app();
    if (statement == kUpdate) {
      odd->run("CREATE EXTENSION pg_minima VERSION '0.1.0'");
      odd->run(has_plproxy() ? "CREATE EXTENSION plproxy; CREATE EXTENSION pg_minima_proxy VERSION '0.1.0'"
                             : "ALTER EXTENSION pg_minima UPDATE; CREATE EXTENSION pg_minima_proxy");
    }
    odd->run(kOddSettings);
    odd->run("BEGIN");
    const std::string path = odd->value("SHOW search_path");
    for_extensions(*odd, statement);
    EXPECT_EQ(odd->value("SHOW search_path"), path);
    odd->run("COMMIT; RESET ALL");
    EXPECT_TRUE(have_same_objects(*odd, *plain)) << statement;
  }
}

}  // namespace
}  // namespace minima::testing
