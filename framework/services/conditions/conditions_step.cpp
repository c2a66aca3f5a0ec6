#include "conditions/conditions_step.hpp"

namespace convoy::detail {

ConditionsStep::ConditionsStep(Batch& batch, int node, ConditionsCache& cache,
                               const std::map<int, const ConditionsStep*>& steps)
    : Step(batch, node), cache_(cache) {
  for (const int product : planned.inputs)
    makers_[product] = steps.at(batch.job.plan.products[product].node);
}

bool ConditionsStep::advance(int round) {
  if (round == 0) {
    if (!selectEvents()) return true;
    next_ = 0;
    ofEvents_.assign(batch.extent().size, nullptr);
    for (const int product : planned.outputs)
      batch.products[product].beginEvents(batch.extent().size);
  }
  if (planned.onDevice) {
    joinStream();
    recorder().recordMark();
    recorder().submit();
  }
  for (int previous = Node::none; next_ < events.size() && !batch.halted(); ++next_) {
    const int event = events[next_];
    const EventHeader& header = batch.events.headers()[event];
    const bool sameRange =
        previous != Node::none && ofEvents_[previous]->range().contains(header.runAndBlock());
    try {
      batch.job.workers.heartbeat().moveTo(header.number, false);
      ofEvents_[event] = sameRange ? ofEvents_[previous] : conditionsOf(event);
      if (ofEvents_[event] == nullptr) return false;
      for (const int product : planned.outputs) {
        TableRef* refs = batch.products[product].ofEvents;
        refs[event] = sameRange ? refs[previous] : find(*ofEvents_[event], product, event);
      }
      previous = event;
      batch.events.outcomes(node)[event] = Outcome::Passed;
    } catch (...) {
      batch.failures.recordException(node, event, true);
    }
  }
  if (planned.onDevice && !batch.halted()) {
    recorder().recordMark();
    endNode();
  }
  return true;
}

std::size_t ConditionsStep::endBatch() {
  held_.clear();
  staging_.clear();
  hasTakenAny_ = false;
  return std::exchange(bytes_, 0);
}

LoadedConditions* ConditionsStep::conditionsOf(int event) {
  if (planned.role != Node::Role::Module) return makers_[planned.inputs[0]]->ofEvents_[event];
  addHold();
  const auto [known, mayLoad] =
      cache_.lookUp(batch.events.headers()[event].runAndBlock(), [this] { dropHold(); });
  if (known == nullptr && !mayLoad) return nullptr;
  dropHold();
  return held_.emplace_back(mayLoad ? load(event) : known).get();
}

ConditionsCache::Entry ConditionsStep::load(int event) {
  const std::unique_ptr<ConditionsCache, void (*)(ConditionsCache*)> loading(
      &cache_, [](ConditionsCache* cache) { cache->endLoad(); });
  if (batch.extent().hasAllMemory) cache_.forgetUnused(0);
  std::vector<LoadedConditions::Input> inputs;
  inputs.reserve(planned.productOfConnection.size());
  for (const int product : planned.productOfConnection) {
    const auto maker = makers_.find(product);
    inputs.push_back({batch.products[product].of(event),
                      maker != makers_.end() ? maker->second->ofEvents_[event] : nullptr});
  }
  const RunAndBlock block = batch.events.headers()[event].runAndBlock();
  MemoryPool& pool = batch.device().memory();
  auto loaded = std::make_shared<LoadedConditions>();
  loaded->load(*planned.instance, planned.instance->seed, block, std::move(inputs), pool);
  cache_.add(loaded, block, pool.limit());
  count(loaded->bytes());
  return loaded;
}

TableRef ConditionsStep::find(LoadedConditions& conditions, int product, int event) {
  const Product& wanted = batch.job.plan.products[product];
  if (planned.role == Node::Role::Module) return conditions.original(wanted);
  const TableRef from = batch.products[planned.inputs[0]].of(event);
  MemoryPool& pool = batch.device().memory();
  if (planned.role == Node::Role::Conversion) return conditions.converted(wanted, from, pool);
  return conditions.uploaded(wanted, from, batch.device(), recorder().useStream(),
                             [&](std::size_t bytes) {
                               batch.workOf(node).traffic.bytes += static_cast<std::int64_t>(bytes);
                               count(2 * bytes);
                               return staging_.emplace_back(pool, Space::Pinned, bytes).data();
                             });
}

}  // namespace convoy::detail
