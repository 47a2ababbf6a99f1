#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

std::unique_ptr<Scanner> make_cpu_scanner(const Search& search, Workers& workers);

}  // namespace minima::slices
