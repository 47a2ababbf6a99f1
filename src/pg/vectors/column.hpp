#pragma once

#include <cstddef>
#include <string>

#include "pg/corpus.hpp"

namespace minima::pg {

// Reads float vectors from a bytea, a float8[], or any type with a cast to real[]. All the vectors that it reads must
// have the same length, even across queries.
class FloatColumn final : public DataColumn {
 public:
  void begin(const char* name, Oid type) override;
  Bytes bytes(Datum value, const RowId& id) override;
  [[nodiscard]] bool is_parallel_safe() const override { return cast_ == nullptr || has_safe_cast_; }

 private:
  void prepare_cast();
  Bytes convert(Datum value);
  void check(Bytes vector);
  [[nodiscard]] std::string label() const { return id_.label(name_); }

  const char* name_ = "";
  Oid type_ = InvalidOid;
  bool of_pgvector_ = false;
  RowId id_;
  ExprState* cast_ = nullptr;  // casts the one parameter of cast_context_; both last as long as the query
  ExprContext* cast_context_ = nullptr;
  bool has_safe_cast_ = false;
  std::size_t size_bytes_ = 0;  // of the first vector
  std::string first_;
};

}  // namespace minima::pg
