#include "pg/vectors/column.hpp"

#include "core/inputs/packing.hpp"
#include "core/vectors/checks.hpp"
#include "core/vectors/search.hpp"
#include "core/vectors/sums.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/pgvector.hpp"

namespace minima::pg {

void FloatColumn::begin(const char* name, Oid type) {
  name_ = name;
  type_ = type;
  cast_ = nullptr;
  of_pgvector_ = is_pgvector(type);
  if (of_pgvector_ || type == BYTEAOID || type == FLOAT4ARRAYOID || type == FLOAT8ARRAYOID) return;
  // A string type has an I/O cast to every type, and hex or base64 would fail in that cast with a puzzling message.
  if (from_postgres([type] { return TypeCategory(type); }) != TYPCATEGORY_STRING) prepare_cast();
  if (cast_ != nullptr) return;
  throw Error(Failure::wrong_type,
              fmt::format("the data, the second column of {}, must be bytea or have a cast to real[], but is {}", name,
                          type_name(type)),
              is_byte_type(type)
                  ? "For hashes, pass metric => 'hamming'."
                  : "decode() turns hex or base64 into bytea, and ::real[] reads a text like '{1,2,3}'.");
}

void FloatColumn::prepare_cast() {
  from_postgres([this] {
    Param* const value = makeNode(Param);
    value->paramkind = PARAM_EXTERN;
    value->paramid = 1;
    value->paramtype = type_;
    value->paramtypmod = -1;
    value->location = -1;
    Node* const cast = coerce_to_target_type(nullptr, reinterpret_cast<Node*>(value), type_, FLOAT4ARRAYOID, -1,
                                             COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
    if (cast == nullptr) return;
    Query* const holder = makeNode(Query);
    holder->targetList = lappend(nullptr, makeTargetEntry(reinterpret_cast<Expr*>(cast), 1, nullptr, false));
    has_safe_cast_ = max_parallel_hazard(holder) != PROPARALLEL_UNSAFE;
    EState* const state = CreateExecutorState();
    cast_ = ExecPrepareExpr(reinterpret_cast<Expr*>(cast), state);
    cast_context_ = CreateExprContext(state);
    cast_context_->ecxt_param_list_info = makeParamList(1);
  });
}

Bytes FloatColumn::bytes(Datum value, const RowId& id) {
  id_ = id;
  const Bytes vector = type_ == BYTEAOID ? bytes_of_datum(value) : convert(value);
  if (!vector.empty() && (vector.size() != size_bytes_ || !vectors::is_finite(vector))) check(vector);
  return vector;
}

Bytes FloatColumn::convert(Datum value) {
  if (of_pgvector_) return floats_of_pgvector(value);
  const auto elements = [&]<class T>(T /*type*/) {
    const std::optional<Array<T>> array = array_of_datum<T>(value);
    if (!array) throw Error(Failure::bad_data, fmt::format("{} contains NULL", label()));
    return array->elements;
  };

  if (type_ == FLOAT8ARRAYOID) {
    const std::span<const double> numbers = elements(double{});
    const NewBytea packed(numbers.size() * sizeof(float));
    packing_named("float32").pack(numbers, label(), packed.bytes);
    return packed.bytes;
  }
  if (cast_ != nullptr) {
    cast_context_->ecxt_param_list_info->params[0] = {.value = value, .isnull = false, .pflags = 0, .ptype = type_};
    bool null = false;
    value = from_postgres([&] { return ExecEvalExpr(cast_, cast_context_, &null); });
    if (null) return {};
  }
  return bytes_of(elements(float{}));
}

// The slow path, which runs only for the first vector and for one that is invalid.
void FloatColumn::check(Bytes vector) {
  if (vector.size() > vectors::kMaxDimensions * sizeof(float)) {
    throw Error(Failure::past_limit,
                fmt::format("{} has {} dimensions, which is past the limit of {}", label(),
                            vector.size() / sizeof(float), vectors::kMaxDimensions),
                "The functions of two vectors have no such limit.");
  }
  vectors::check_vector(vector, label());
  if (size_bytes_ > 0) vectors::check_same_dimensions(vector.size(), label(), size_bytes_, first_);
  size_bytes_ = vector.size();
  first_ = label();
}

}  // namespace minima::pg
