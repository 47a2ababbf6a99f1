#pragma once

namespace minima::pg {

// Throws unless this database's extension is of the module's release. Between the installation of new files and ALTER
// EXTENSION it is not, and its SQL may declare other arguments and results than the module expects.
void check_updated();

}  // namespace minima::pg
