#include "core/held.hpp"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "core/error.hpp"

namespace minima {
namespace {

std::string held_key(std::uint64_t key) { return fmt::format("held {} ", key); }

// It lasts until its job is closed.
Steps keep(Output& output, std::shared_ptr<HeldSearch> search, Residents* residents) {
  // The key is random, so that a restarted engine does not accept a key that an earlier engine gave out.
  std::random_device random;
  const auto key = std::uniform_int_distribution<std::uint64_t>()(random);
  const auto erase = [name = held_key(key)](Residents* all) { all->erase_all(name); };
  const std::unique_ptr<Residents, decltype(erase)> kept(residents, erase);
  residents->add(held_key(key), Residents::Keeping::while_room, search);
  while (true) co_await output.deliver<std::uint64_t>(std::span(&key, 1));
}

Steps run_part(Output& output, std::shared_ptr<HeldSearch> search, PartRequest request) {
  co_await search->run_part(output, request);
}

std::shared_ptr<HeldSearch> held_by(const PartRequest& request, const Context& context) {
  std::shared_ptr<HeldSearch> search = context.residents->find<HeldSearch>(held_key(request.key));
  if (!search) throw engine_stopped();
  return search;
}

Steps find_home(Input input, Context& context) {
  const std::shared_ptr<HeldSearch> search = held_by(input.next_value<PartRequest>(), context);
  context.home = search;
  context.card_ordinals = search->card_ordinals();
  return {};
}

}  // namespace

std::unique_ptr<Job> hold(std::shared_ptr<HeldSearch> search, const Context& context) {
  search->settle_on(context.card_number);
  return Job::of(keep, std::move(search), context.residents);
}

std::unique_ptr<Job> start_part(Input input, const Context& context) {
  const auto request = input.next_value<PartRequest>();
  if (request.part >= request.parts) throw Input::malformed();
  return Job::of(run_part, held_by(request, context), request);
}

constinit const Operation kPartOperation{
    .name = "part", .prepare = find_home, .estimate = no_cost, .start_on_cpu = start_part};

}  // namespace minima
