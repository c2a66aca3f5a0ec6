#include "batch/product_store.hpp"

namespace convoy::detail {

ProductStore::ProductStore(JobState& job)
    : job_(job),
      arenas_(job.plan.products.size()),
      refs_(arenas_.size()),
      firstRefs_(arenas_.size()),
      offsets_(arenas_.size()) {
  for (Arena& arena : arenas_) allocators_.push_back(&arena);
}

void ProductStore::open(Card& card, int events, int forecastEvents,
                        std::deque<StreamRecorder>& streams) {
  for (std::size_t product = 0; product < arenas_.size(); ++product) {
    const Product& planned = job_.plan.products[product];
    SpareBlocks* spares = planned.space == Space::Device
                              ? &streams[job_.plan.nodes[planned.node].stream].spares
                              : nullptr;
    arenas_[product].open(card.memory(), planned.space, job_.productForecasts[product],
                          forecastEvents, spares);
    if (planned.output != nullptr || planned.schema != nullptr) refs_[product].resize(events);
    firstRefs_[product] = refs_[product].data();
    offsets_[product].clear();
  }
}

std::size_t ProductStore::close() noexcept {
  std::size_t bytes = releasedBytes_.exchange(0);
  // The last made is the first destroyed, since an object may point into its inputs.
  for (std::size_t product = arenas_.size(); product-- > 0;) {
    const Product& planned = job_.plan.products[product];
    const auto destroy = planned.output != nullptr ? planned.output->type.destroy : nullptr;
    const Node& maker = job_.plan.nodes[planned.node];
    if (destroy != nullptr && maker.role == Node::Role::Module && !maker.is(Kind::Conditions)) {
      for (TableRef& ref : refs_[product]) {
        if (ref.data != nullptr) destroy(std::exchange(ref.data, nullptr));
      }
    }
    bytes += arenas_[product].close();
  }
  return bytes;
}

}  // namespace convoy::detail
