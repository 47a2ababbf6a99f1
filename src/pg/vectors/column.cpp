#include "pg/vectors/column.hpp"

#include <algorithm>

#include "core/vectors/checks.hpp"
#include "core/vectors/filter.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/floats.hpp"
#include "pg/vectors/pgvector.hpp"

namespace minima::pg {

void FloatColumn::admit(Oid type) {
  cast_ = nullptr;
  of_pgvector_ = is_pgvector(type);
  component_ = from_postgres([type] { return type_is_array(type) ? getBaseType(get_element_type(type)) : InvalidOid; });
  const bool is_wide = OidIsValid(component_) && component_ != FLOAT4OID;
  element_ = is_wide ? Element::float64 : Element::float32;
  if (of_pgvector_ || type == BYTEAOID || is_number(component_)) return;
  component_ = is_wide ? FLOAT8OID : FLOAT4OID;
  // A string type has an I/O cast to every type, and hex or base64 would fail in that cast with a puzzling message.
  if (from_postgres([type] { return TypeCategory(type); }) != TYPCATEGORY_STRING)
    prepare_cast(is_wide ? FLOAT8ARRAYOID : FLOAT4ARRAYOID);
  if (cast_ != nullptr) return;
  throw Error(Failure::wrong_type,
              fmt::format("the data, the second column of {}, must be bytea or have a cast to real[], but is {}",
                          query_name(), type_name(type)),
              is_byte_type(type)
                  ? "For hashes, pass metric => 'hamming'."
                  : "decode() turns hex or base64 into bytea, and ::float8[] reads a text like '{1,2,3}'.");
}

void FloatColumn::prepare_cast(Oid to) {
  from_postgres([this, to] {
    Param* const value = makeNode(Param);
    value->paramkind = PARAM_EXTERN;
    value->paramid = 1;
    value->paramtype = column_type();
    value->paramtypmod = -1;
    value->location = -1;
    Node* const cast = coerce_to_target_type(nullptr, reinterpret_cast<Node*>(value), column_type(), to, -1,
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

Bytes FloatColumn::kept(Bytes data, const RowId& id) {
  const vectors::FloatVector vector{data, element_};
  if (vector.bytes.empty()) return {};
  if (vector.size() != dimensions_ || !vectors::is_valid(vector)) check(vector, id.label(query_name()));
  return metric_ == vectors::Metric::cosine && vector.is_zero() ? Bytes() : vector.bytes;
}

// A vector that float32 can hold has one digest, whatever its type. So a job resumes if its results stay the same.
Bytes FloatColumn::digested(Bytes data) const {
  if (element_ == Element::float32) return data;
  const std::span<const double> wide = records_in<double>(data);
  const NewArray<float> narrow(wide.size());
  std::ranges::transform(wide, narrow.elements.begin(), vectors::Filter::rounded);
  return std::ranges::equal(wide, narrow.elements) ? bytes_of<float>(narrow.elements) : data;
}

Bytes FloatColumn::convert(Datum value, const RowId& id) {
  if (of_pgvector_) return floats_of_pgvector(value);
  if (cast_ != nullptr) {
    cast_context_->ecxt_param_list_info->params[0] = {
        .value = value, .isnull = false, .pflags = 0, .ptype = column_type()};
    bool null = false;
    value = from_postgres([&] { return ExecEvalExpr(cast_, cast_context_, &null); });
    if (null) return {};
  }
  return floats_of_array(value, component_, [&] { return id.label(query_name()); }).bytes;
}

// The slow path, which runs only for the first vector and for one that is invalid.
void FloatColumn::check(vectors::FloatVector vector, const std::string& label) {
  if (vector.size() > vectors::kMaxDimensions) {
    throw Error(Failure::past_limit,
                fmt::format("{} has {} dimensions, which is past the limit of {}", label, vector.size(),
                            vectors::kMaxDimensions),
                "The functions of two vectors have no such limit.");
  }
  vectors::check_vector(vector, label);
  if (dimensions_ > 0) vectors::check_same_dimensions(vector.size(), label, dimensions_, first_);
  dimensions_ = vector.size();
  first_ = label;
}

}  // namespace minima::pg
