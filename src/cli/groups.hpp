// The command groups. People delete files by its output, keeping the first of each group.
#pragma once

#include <string>

#include "cli/progress.hpp"
#include "cli/question.hpp"

namespace minima::cli {

// `function` finds the groups, unless the rows are audio.
void print_groups(Database& database, const Question& question, const std::string& function, ProgressBar& bar);

}  // namespace minima::cli
