// The types that stand for float vectors. None loses a digit that float64 can hold.
#pragma once

#include <functional>
#include <string>

#include "core/vectors/float_vector.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Gives a vector's name, for a message.
using Label = std::function<std::string()>;

// These two point into the value or the current memory context, and leave checks.hpp to the caller.

// `element` is a type of number. An array of real gives float32, and any other float64.
vectors::FloatVector floats_of_array(Datum array, Oid element, const Label& what);
// For an array of numbers or a text, in which [1,2] and {1,2} give float64, and \x with hex digits float32.
vectors::FloatVector floats_of(Datum value, Oid type, const Label& what);

}  // namespace minima::pg
