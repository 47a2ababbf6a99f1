// What uuid ids cost: the same search through SQL with rising bigint ids and with random uuids, in turns.
#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>

#include "harness.hpp"
#include "slices/libraries.hpp"
#include "slices/workloads.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

// In `arguments`, {0} stands for the table.
void add_key_case(const std::string& name, const std::function<testing::Vectors()>& make, const std::string& function,
                  const std::string& arguments) {
  const auto session = std::make_shared<testing::Session>();
  const auto summary = [=](const std::string& start, const char* table) {
    return session->run(fmt::format("SELECT count(*), sum(distance::numeric) FROM minima.{}{}{})", function, start,
                                    fmt::format(fmt::runtime(arguments), table)));
  };
  const auto by_bigint = [=] { return summary("(", "by_bigint"); };
  const auto by_uuid = [=] { return summary("_by(NULL::uuid, ", "by_uuid"); };
  const auto check = [=] {
    session->create_table("unkeyed", make());
    session->run(
        "DROP TABLE IF EXISTS by_bigint, by_uuid; CREATE TABLE by_bigint AS SELECT id::bigint, data FROM unkeyed; "
        "CREATE TABLE by_uuid AS SELECT md5(id::text)::uuid AS id, data FROM unkeyed; DROP TABLE unkeyed");
    session->run("VACUUM by_bigint, by_uuid");
    const testing::Rows expected = by_bigint();
    require(expected[0][0] != "0" && by_uuid() == expected, "the distances with uuid ids");
  };
  const auto measure = [=] {
    const Sample plain = time_call(*session, by_bigint);
    Sample sample = time_call(*session, by_uuid);
    sample.counters["bigint_ms"] = plain.ms;
    sample.counters["bigint_read_ms"] = plain.counters.at("read_ms");
    return sample;
  };
  add_case(
      {.name = "slices/keys/" + name, .repetitions = testing::has_gpu() ? 9 : 3, .check = check, .measure = measure});
}

}  // namespace

void add_key_cases() {
  const auto hashes = [] { return random_hashes(1'000'000, 8, 8).vectors; };
  add_key_case("hash_pairs", hashes, "vector_pairs", "'TABLE {0}', 6, 'hamming'");
  add_key_case("hash_lookup", hashes, "vector_neighbors", "'TABLE {0} LIMIT 1', 10, 'hamming', against => 'TABLE {0}'");
  add_key_case("neighbors", [] { return uniform().vectors(); }, "slice_neighbors", "'TABLE {0}', 264, 264, 10");
  add_key_case(
      "float_neighbors", [] { return testing::Random(1).float_vectors(testing::has_gpu() ? 100'000 : 20'000, 256); },
      "vector_neighbors", "'TABLE {0}', 10");
}

}  // namespace minima::bench
