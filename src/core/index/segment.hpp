#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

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
  // Places in the log. From each to the next, the log's pages are consecutive blocks.
  std::span<const Cursor> anchors;

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(rows.size() + blanks.size()); }
  [[nodiscard]] const Row& row(std::uint32_t number) const {
    return number < rows.size() ? rows[number] : blanks[number - rows.size()];
  }
  [[nodiscard]] std::optional<std::uint32_t> number_at(std::uint64_t position) const;
  [[nodiscard]] Cursor anchor_of(const Row& row) const;
  [[nodiscard]] std::uint64_t size_bytes() const {
    return corpus.bytes.size() + corpus.extents.size_bytes() + rows.size_bytes() + blanks.size_bytes() +
           anchors.size_bytes();
  }
};

// Memory for Values that are not in a call's input.
struct ValueArrays {
  std::vector<std::uint8_t> bytes;
  std::vector<Extent> extents;
  std::vector<Row> rows;
  std::vector<Row> blanks;
  std::vector<Cursor> anchors;

  Values into_values(Element element) &&;
};

class Codes;

// Values that never change. What a lookup derives from them is a *form*: a resident of its own. A form is built on
// first use, and is dropped when memory is short or when its segment is destroyed.
class Segment final : public Immovable {
 public:
  Segment(Values values, Residents& residents);
  // A *lean* segment has the rows and the forms of a whole one, but these codes in place of its corpus.
  Segment(const Segment& whole, std::shared_ptr<Codes> codes);

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] bool is_lean() const { return lean_codes_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<Codes>& lean_codes() const { return lean_codes_; }
  // Without its forms.
  [[nodiscard]] std::uint64_t size_bytes() const;

  // Returns the segment's form of this type, and constructs it from `arguments` if it is not resident. The type must
  // have a `kName`, with which no other starts.
  template <class Form, class... Arguments>
  [[nodiscard]] std::shared_ptr<Form> form(const Arguments&... arguments) const {
    if (std::shared_ptr<Form> found = find_form<Form>()) return found;
    return residents_->find_or_add<Form>(*key_ + Form::kName, Residents::Keeping::while_room, arguments...);
  }
  // Null if it is not resident.
  template <class Form>
  [[nodiscard]] std::shared_ptr<Form> find_form() const {
    return std::static_pointer_cast<Form>(find_named(Form::kName));
  }
  template <class Form>
  void drop_form() const {
    residents_->erase_all(*key_ + Form::kName);
    const std::scoped_lock lock(recent_.mutex);
    recent_.form.reset();
  }
  [[nodiscard]] std::uint64_t bytes_of_forms(Device place) const;

 private:
  [[nodiscard]] std::shared_ptr<Resident> find_named(const char* name) const;

  // The form that was last found. Every lookup asks every segment for one, and all residents share a mutex.
  struct Recent {
    std::mutex mutex;
    const char* name = nullptr;
    std::weak_ptr<Resident> form;
    Residents::Clock::time_point found;
  };

  mutable Recent recent_;
  Values values_;
  Residents* residents_;
  std::shared_ptr<const std::string> key_;  // erases the forms when it is destroyed
  std::shared_ptr<Codes> lean_codes_;
};

}  // namespace minima::index
