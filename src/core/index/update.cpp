#include "core/index/update.hpp"

#include <algorithm>
#include <vector>

#include "core/index/codes.hpp"

namespace minima::index {
namespace {

struct Update {
  std::shared_ptr<Copy> copy;
  Increment increment;
  Standing standing;

  [[nodiscard]] bool lacks_room_for_floats() const { return !standing.has_room && increment.dimensions > 0; }
};

const Update& update_in(const Context& context) { return *static_cast<const Update*>(context.prepared.get()); }

Steps shed_values(Copy& copy, KeepForms keep, Workers& workers) {
  while (true) {
    const auto [segment, coder] = copy.next_to_shed();
    if (!segment) co_return;
    if (keep != nullptr) co_await keep(*segment, coder, workers);
    segment->drop_form<Codes>();
    segment->drop_form<BatchCodes>();
    segment->drop_form<Basis>();
    const auto codes = Codes::lean(segment->values(), coder);
    co_await codes->finish(workers);
    copy.replace(segment, std::make_shared<Segment>(*segment, codes));
  }
}

// The largest go first. None does unless all together would make the room.
Steps make_others_lean(const Update& update, KeepForms keep, const Context& context) {
  std::vector<std::pair<std::uint64_t, std::shared_ptr<Copy>>> others;
  std::uint64_t gain = 0;
  for (const auto& resident : context.residents->list(Copy::kKeyPrefix)) {
    const auto copy = std::static_pointer_cast<Copy>(resident);
    const std::uint64_t bytes = copy->sheddable_bytes();
    if (bytes > 0) gain += others.emplace_back(bytes, copy).first;
  }
  if (!update.copy->has_room_for(update.increment, gain)) co_return;
  std::ranges::sort(others, std::greater());
  for (const auto& other : others) {
    if (update.copy->has_room_for(update.increment)) co_return;
    other.second->make_lean();
    const bool is_of_this_card = keep != nullptr && other.second->settle_on(context.card_number) == context.card_number;
    co_await shed_values(*other.second, is_of_this_card ? keep : nullptr, *context.workers);
  }
}

Steps make_room(Output& output, const Context* context, KeepForms keep) {
  const Update& update = update_in(*context);
  Standing standing = update.standing;
  if (update.lacks_room_for_floats()) update.copy->make_lean();
  co_await shed_values(*update.copy, keep, *context->workers);
  if (update.lacks_room_for_floats()) {
    co_await make_others_lean(update, keep, *context);
    standing.has_room = update.copy->has_room_for(update.increment);
  }
  output.claim<Standing>(1).front() = standing;
}

}  // namespace

Steps apply_increment(Input input, Context& context) {
  Values values{.owner = context.input_owner,
                .corpus = Corpus::read(input),
                .rows = input.next_array<Row>(),
                .blanks = input.next_array<Row>(),
                .anchors = input.next_array<Cursor>()};
  const auto removed = input.next_array<std::uint64_t>();
  const auto increment = input.next_value<Increment>();
  const auto misfits = [&](const Extent& extent) {
    return increment.dimensions > 0 && extent.length != increment.dimensions * size_of(values.corpus.element);
  };
  if (values.rows.size() != values.corpus.size() || std::ranges::any_of(values.corpus.extents, misfits) ||
      (!values.rows.empty() && (values.anchors.empty() || values.anchors[0].position > values.rows[0].position))) {
    throw Input::malformed();
  }
  const auto copy = context.residents->find_or_add<Copy>(Copy::key_of(increment.name), Residents::Keeping::while_room,
                                                         increment.name, *context.residents);
  context.home = copy;
  context.prepared = std::make_shared<Update>(
      Update{.copy = copy, .increment = increment, .standing = copy->update(increment, std::move(values), removed)});
  return {};
}

// An update that sheds values wants the GPU, whose codes cannot be made afterwards.
Cost estimate_update(Input /*input*/, const Context& context) {
  const Update& update = update_in(context);
  return {.cpu_ms = update.lacks_room_for_floats() || update.copy->next_to_shed().first ? 1.0 : 0.0, .gpu_ms = 0};
}

std::unique_ptr<Job> finish_update(const Context& context, KeepForms keep) {
  return Job::of(make_room, &context, keep);
}

}  // namespace minima::index
