#include "core/held.hpp"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "core/error.hpp"

namespace minima {
namespace {

std::string held_key(std::uint64_t key) { return fmt::format("held {} ", key); }

class Holder final : public Job {
 public:
  // The key is random, so that a restarted engine does not accept a key that an earlier engine gave out.
  Holder(std::shared_ptr<HeldSearch> search, Residents& residents) : residents_(&residents) {
    std::random_device random;
    key_ = std::uniform_int_distribution<std::uint64_t>()(random);
    search_ = residents.add(held_key(key_), Residents::Keeping::while_room, std::move(search));
  }
  Holder(const Holder&) = delete;
  Holder(Holder&&) = delete;
  Holder& operator=(const Holder&) = delete;
  Holder& operator=(Holder&&) = delete;
  ~Holder() override { residents_->erase_all(held_key(key_)); }

  StepResult step(WritableBytes out) override {
    records_in<std::uint64_t>(out).front() = key_;
    return {.written_bytes = sizeof key_};
  }

 private:
  Residents* residents_;
  std::uint64_t key_ = 0;
  std::shared_ptr<Resident> search_;
};

Steps run_part(Output& output, std::shared_ptr<HeldSearch> search, PartRequest request) {
  co_await search->run_part(output, request);
}

}  // namespace

std::unique_ptr<Job> hold(std::shared_ptr<HeldSearch> search, const Context& context) {
  return std::make_unique<Holder>(std::move(search), *context.residents);
}

std::unique_ptr<Job> start_part(Input input, const Context& context) {
  const auto request = input.next_value<PartRequest>();
  if (request.part >= request.parts) throw Input::malformed();
  std::shared_ptr<HeldSearch> search = context.residents->find<HeldSearch>(held_key(request.key));
  if (!search) throw engine_stopped();
  return Output::job_of(run_part, std::move(search), request);
}

constinit const Operation kPartOperation{.name = "part", .estimate = no_cost, .start_on_cpu = start_part};

}  // namespace minima
