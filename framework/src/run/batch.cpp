#include "run/batch.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/digest.hpp"
#include "core/text.hpp"

namespace convoy::detail {

Commons::Commons(const Plan& plan, const JobOptions& options, int threads, bool accounts)
    : plan(plan),
      options(options),
      accounts(accounts),
      productForecasts(plan.products.size()),
      laneForecasts(plan.lanes),
      workers(threads) {
  for (int node = 0; node < std::ssize(plan.nodes); ++node) {
    if (plan.nodes[node].is(Kind::Conditions))
      conditions.try_emplace(node, plan, node, seedOf(node));
  }
}

std::uint64_t Commons::seedOf(int node) const {
  return Random(*options.seed).fork(Digest().add(plan.nodes[node].label).value())();
}

Batch::Batch(Commons& commons)
    : commons(commons),
      plan(commons.plan),
      stores(plan.products.size()),
      cells(plan.products.size()),
      lanes(plan.lanes),
      states(plan.nodes.size()),
      guards(plan.nodes.size()),
      tallies(plan.nodes.size()),
      spans(plan.nodes.size()) {
  for (Store& store : stores) rooms.push_back(&store.arena);
}

void Batch::open(Card& onCard, std::int64_t start, int events, bool allMemory) {
  hasAllMemory = allMemory;
  card = &onCard;
  position = start;
  size = events;
  headers.resize(size);
  for (int event = 0; event < size; ++event) headers[event] = {.number = position + event};
  const int expected = allMemory ? 0 : size;
  for (std::size_t product = 0; product < stores.size(); ++product) {
    Store& store = stores[product];
    store.arena.open(card->memory(), plan.products[product].space,
                     commons.productForecasts[product], expected);
    store.cells.resize(size);
    cells[product] = store.cells.data();
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane].open(*card, commons.laneForecasts[lane], expected);
  alarmArena.open(card->memory(), card->traits().asynchronous ? Space::Pinned : Space::Host,
                  commons.alarmForecast, expected);
  alarms = nullptr;
  std::ranges::fill(tallies, Tally{});
  for (auto& list : spans) list.clear();
  lost.clear();
  halt.reset();
  halted_ = false;
}

std::size_t Batch::close() noexcept {
  std::size_t bytes = alarmArena.close();
  // Last made, first destroyed, since a product may point into its inputs.
  for (std::size_t product = stores.size(); product-- > 0;) {
    const Product& planned = plan.products[product];
    const auto destroy = planned.output->type.destroy;
    if (destroy != nullptr && !plan.nodes[planned.node].is(Kind::Conditions)) {
      for (TableRef& cell : stores[product].cells) {
        if (cell.data != nullptr) destroy(std::exchange(cell.data, nullptr));
      }
    }
    bytes += stores[product].arena.close();
  }
  for (Lane& lane : lanes) bytes += lane.close();
  for (auto& guard : guards) guard.reset();
  return bytes;
}

void Batch::select(int node, std::vector<int>& events) {
  const Node& planned = plan.nodes[node];
  const int all = size;
  states[node].assign(all, State::Passed);
  State* state = states[node].data();
  const auto require = [&](int earlier) {
    const State* theirs = states[earlier].data();
    for (int event = 0; event < all; ++event)
      state[event] = theirs[event] < state[event] ? theirs[event] : state[event];
  };
  for (const int earlier : planned.needs) require(earlier);
  if (planned.when >= 0) require(planned.when);

  events.resize(all);
  std::iota(events.begin(), events.end(), 0);
  if (passed(node) < all)
    std::erase_if(events, [&](int event) { return state[event] != State::Passed; });
  std::fill_n(state, all, State::Skipped);
  for (const int product : planned.outputs)
    std::memset(static_cast<void*>(cells[product]), 0, all * sizeof(TableRef));
  tallies[node].seen = std::ssize(events);
}

int Batch::passed(int node) const {
  int count = 0;
  for (const State state : states[node]) count += state == State::Passed ? 1 : 0;
  return count;
}

void Batch::blame(int node, int event) {
  using enum Failure::Kind;
  try {
    throw;
  } catch (const OutOfMemory& error) {
    note({Starved, node, event, error.what()});
  } catch (const DeviceFault& error) {
    note({Device, node, event, error.what()});
  } catch (const EnqueueError& error) {
    note({Job, error.node, size == 1 ? 0 : -1, error.what()});
  } catch (...) {
    // A sink cannot be taken back from the others, so its event cannot be skipped.
    const bool skippable = event >= 0 && !plan.nodes[node].is(Kind::Sink);
    note({skippable ? Event : Job, node, event, currentError()});
  }
}

void Batch::note(Failure failure) {
  const std::scoped_lock lock(mutex_);
  if (failure.kind != Failure::Kind::Event) {
    if (!halt || failure.kind > halt->kind) halt = std::move(failure);
    halted_ = true;
  } else if (const auto [known, isNew] = lost.emplace(failure.event, failure);
             !isNew && failure.node < known->second.node) {
    known->second = std::move(failure);
  }
}

}  // namespace convoy::detail
