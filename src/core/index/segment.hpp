#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/corpus.hpp"
#include "core/index/messages.hpp"
#include "core/residents.hpp"

namespace minima::index {

// Some consecutive rows of a log. The rows with a value are numbered first, and then the *blank* ones, whose value is
// NULL, empty or unfit.
struct Values {
  std::shared_ptr<const void> owner;
  Corpus corpus;
  std::span<const Row> rows;
  std::span<const Row> blanks;

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(rows.size() + blanks.size()); }
  [[nodiscard]] const Row& row(std::uint32_t number) const {
    return number < rows.size() ? rows[number] : blanks[number - rows.size()];
  }
  [[nodiscard]] std::optional<std::uint32_t> number_at(std::uint64_t position) const;
  [[nodiscard]] std::uint64_t size_bytes() const {
    return corpus.bytes.size() + corpus.extents.size_bytes() + rows.size_bytes() + blanks.size_bytes();
  }
};

// Values that never change. What a lookup derives from them is a *form*: a resident of its own. A form is built on
// first use, and is dropped when memory is short or when its segment is destroyed.
class Segment final : public Immovable {
 public:
  Segment(Values values, Residents& residents);
  ~Segment() override { residents_->erase_all(key_); }

  [[nodiscard]] const Values& values() const { return values_; }

  // Returns the segment's form of this type, and constructs it from `arguments` if it is not resident. The type must
  // have a `kName`.
  template <class Form, class... Arguments>
  [[nodiscard]] std::shared_ptr<Form> form(const Arguments&... arguments) const {
    return residents_->find_or_add<Form>(key_ + Form::kName, Residents::Keeping::while_room, arguments...);
  }
  template <class Form>
  [[nodiscard]] bool has_form() const {
    return residents_->find<Form>(key_ + Form::kName) != nullptr;
  }
  [[nodiscard]] std::uint64_t bytes_of_forms(Device place) const;

 private:
  Values values_;
  Residents* residents_;
  std::string key_;
};

}  // namespace minima::index
