// Ordered lookups of whole vectors. A device computes a lower bound on the distance of each row, and sums those up by
// blocks. The CPU then *opens* rows, lowest bound first, by computing their exact distances. It hands out a row once no
// closed one can be nearer. So a scan can go on for as long as rows are asked for. A row of a lean segment is handed
// out in the place of its bound, and the backend opens it.
#pragma once

#include <memory>

#include "core/index/closed_rows.hpp"

namespace minima::index {

// `bounder` may be null.
Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers);

}  // namespace minima::index
