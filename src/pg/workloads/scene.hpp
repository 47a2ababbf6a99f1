#pragma once

#include "core/workloads/photon_flight.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Parses the jsonb argument. The caller sets the number of photons and the seed.
photons::Scene scene_of(Datum argument);

}  // namespace minima::pg
