// Registers cases with Google Benchmark so that none is timed before its answer has been checked.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "support/session.hpp"

namespace minima::bench {

struct Sample {
  double ms = 0;
  std::map<std::string, double> counters = {};
};

struct Case {
  std::string name;
  int repetitions;
  // Runs once, first, and so also warms up. It throws if the answer is wrong.
  std::function<void()> check;
  std::function<Sample()> measure;
};

void add_case(const Case& added);

// For work that checks itself, and is too long to repeat.
void add_measured_once(const std::string& name, const std::function<Sample()>& run);

// A case that a Python script in this folder checks and times, and whose milliseconds it prints. It is left out unless
// python3 has the package. `command` gives the script's name and arguments.
void add_peer_script(const std::string& name, const std::string& package, const std::function<std::string()>& command);

// Times a statement at the client, with what last_run() and the processes' peak memory tell of it.
Sample time_call(testing::Session& session, const std::function<void()>& statement);

// Runs a script in pgbench for five seconds, with prepared statements. In it, :q is a random number below kQueries.
inline constexpr std::uint32_t kQueries = 500;
double transactions_a_second(const std::string& script, const std::string& options,
                             const std::string& user = "postgres");

// Returns once the new one has found its devices.
void restart_engine(testing::Session& session);

// Throws unless the answer is right.
void require(bool right, const char* what);

void add_choice_cases();
void add_contracted_cases();
void add_driving_cases();
void add_engine_cases();
void add_hash_cases();
void add_index_cases();
void add_job_cases();
void add_join_cases();
void add_key_cases();
void add_lookup_cases();
void add_longest_step_cases();
void add_road_cases();
void add_round_cases();
void add_series_cases();
void add_shard_cases();
void add_signal_cases();
void add_slice_kernel_cases();
void add_slice_limit_cases();
void add_slice_option_cases();
void add_slice_seed_cases();
void add_slice_sql_cases();
void add_path_kernel_cases();
void add_path_sql_cases();
void add_reduction_kernel_cases();
void add_reduction_sql_cases();
void add_vector_kernel_cases();
void add_vector_sql_cases();
void add_workload_sql_cases();

}  // namespace minima::bench
