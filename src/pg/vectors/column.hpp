#pragma once

#include <cstddef>
#include <string>

#include "core/vectors/search.hpp"
#include "pg/corpus.hpp"

namespace minima::pg {

// Reads float vectors from a bytea, an array of numbers, or any type with a cast to real[]. All the vectors that it
// reads must have the same length, even across queries. For the cosine it leaves out the vectors of zeros.
class FloatColumn final : public DataColumn {
 public:
  explicit FloatColumn(vectors::Metric metric) : DataColumn(Reading::floats), metric_(metric) {}

  [[nodiscard]] Element element() const override { return element_; }
  [[nodiscard]] Bytes digested(Bytes data) const override;
  [[nodiscard]] bool is_parallel_safe() const override { return cast_ == nullptr || has_safe_cast_; }

 protected:
  void admit(Oid type) override;
  Bytes convert(Datum value, const RowId& id) override;
  Bytes kept(Bytes data, const RowId& id) override;

 private:
  void prepare_cast(Oid to);
  void check(vectors::FloatVector vector, const std::string& label);

  vectors::Metric metric_;
  Element element_ = Element::float32;
  bool of_pgvector_ = false;
  Oid component_ = InvalidOid;  // of the column's arrays, or of those that the cast gives
  ExprState* cast_ = nullptr;   // casts the one parameter of cast_context_; both last as long as the query
  ExprContext* cast_context_ = nullptr;
  bool has_safe_cast_ = false;
  std::size_t dimensions_ = 0;  // of the first vector
  std::string first_;
};

}  // namespace minima::pg
