// A row is its key and its data, each after its length in 8 bytes.
#include "pg/spilled_rows.hpp"

#include <vector>

#include "core/corpus.hpp"
#include "core/elements.hpp"
#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// C code, for from_postgres().
void read_exactly(BufFile* file, void* to, std::size_t size) {
  if (BufFileRead(file, to, size) != size)
    ereport(ERROR, errcode_for_file_access(), errmsg("could not read a temporary file"));
}

Bytes read_field(BufFile* file, std::vector<std::uint8_t>& field) {
  std::size_t size = 0;
  from_postgres([&] { read_exactly(file, &size, sizeof size); });
  field.resize(size);
  from_postgres([&] { read_exactly(file, field.data(), size); });
  return field;
}

}  // namespace

void SpilledRows::add(Datum key, Bytes data) {
  const InContext lasting(context_);
  const Bytes image = key_type_->is_by_value() ? bytes_of(std::span<const Datum>(&key, 1)) : key_type_->image_of(key);
  from_postgres([&] {
    if (file_ == nullptr) file_ = BufFileCreateTemp(false);
    for (const Bytes field : {image, data}) {
      std::size_t size = field.size();
      BufFileWrite(file_, &size, sizeof size);
      BufFileWrite(file_, const_cast<std::uint8_t*>(field.data()), size);  // NOLINT(*-const-cast): for PostgreSQL 15
    }
  });
  ++rows_;
  size_bytes_ += image.size() + data.size() + (2 * sizeof(Extent));
}

void SpilledRows::drain(const std::function<void(Datum key, Bytes data)>& take) {
  if (file_ == nullptr) return;
  from_postgres([this] {
    if (BufFileSeek(file_, 0, 0, SEEK_SET) != 0) elog(ERROR, "could not rewind a temporary file");
  });
  std::vector<std::uint8_t> key;
  std::vector<std::uint8_t> data;
  for (; rows_ > 0; --rows_) {
    check_for_interrupts();
    const std::uint8_t* const image = read_field(file_, key).data();
    take(key_type_->is_by_value() ? element_at<Datum>(image, 0) : PointerGetDatum(image), read_field(file_, data));
  }
  from_postgres([this] { BufFileClose(file_); });
  file_ = nullptr;
}

}  // namespace minima::pg
