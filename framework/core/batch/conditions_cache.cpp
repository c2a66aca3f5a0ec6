#include "batch/conditions_cache.hpp"

#include <cstring>
#include <fmt/format.h>
#include <utility>

#include "batch/product_store.hpp"
#include "plan/columns.hpp"

namespace convoy::detail {

class ConditionsCache::Entry final : public Scope {
 public:
  struct Upload {
    MemoryBlock pinned, device;
    Card::RecordedGuard guard;
  };

  Entry(const Plan& plan, const EventHeader& event)
      : tables(plan.products.size()), plan_(plan), header_(event) {
    for (TableRef& table : tables) index_.push_back(&table);
    refs = index_.data();
    headers = &header_;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() {
    for (std::size_t product = 0; product < tables.size(); ++product) {
      if (tables[product].data == nullptr) continue;
      if (const auto destroy = plan_.products[product].output->type.destroy)
        destroy(tables[product].data);
    }
    dropUploads();
  }

  void dropUploads() noexcept {
    for (const auto& [key, upload] : std::exchange(uploads, {})) {
      for (const MemoryBlock& block : {upload.pinned, upload.device}) {
        if (block.data != nullptr) key.first->memory().give(block);
      }
    }
  }

  std::byte* allocate(const OutputSpec& output, int /*event*/, std::size_t bytes) override {
    checkNotMade(output, tables[output.product]);
    return memory.emplace_back(bytes + 1).data();
  }
  void* state(int /*index*/) override { throw Error("conditions have no slot state"); }
  void addHold() override {}
  void dropHold() override {}

  RunRange runs{};
  std::vector<TableRef> tables;  ///< By product.
  std::deque<std::vector<std::byte>> memory;
  std::map<std::pair<Card*, int>, Upload> uploads;

 private:
  const Plan& plan_;
  EventHeader header_;
  std::vector<TableRef*> index_;
};

ConditionsCache::ConditionsCache(const Plan& plan, const Node& node, std::uint64_t seed)
    : plan_(plan), node_(node), seed_(seed) {}

ConditionsCache::~ConditionsCache() = default;

bool ConditionsCache::covers(const Entry& entry, std::int64_t run) {
  return entry.runs.first <= run && run <= entry.runs.last;
}

const TableRef& ConditionsCache::onHost(const Entry& entry, int product) {
  return entry.tables[product];
}

ConditionsCache::Entry& ConditionsCache::entryFor(const EventHeader& event) {
  const std::scoped_lock lock(mutex_);
  const auto found = byLastRun_.lower_bound(event.run);
  if (found != byLastRun_.end() && covers(*found->second, event.run)) return *found->second;

  // Which event comes first is a matter of chance, so the module sees its run and nothing else.
  auto entry = std::make_unique<Entry>(plan_, EventHeader{.run = event.run});
  entry->seed = seed_;
  Event view = Access::event(*entry, 0);
  const RunRange runs = entry->runs = node_.instance->type->load(*node_.instance->module, view);
  for (const int product : node_.outputs) {
    if (entry->tables[product].data == nullptr)
      throw Error(notMade(*plan_.products[product].output));
  }
  const auto next = byLastRun_.lower_bound(runs.first);
  if (!covers(*entry, event.run) ||
      (next != byLastRun_.end() && next->second->runs.first <= runs.last)) {
    throw Error(fmt::format(
        "load returned runs {} to {} for run {}; a range must hold its run and overlap no other",
        runs.first, runs.last, event.run));
  }
  return *(byLastRun_[runs.last] = std::move(entry));
}

TableRef ConditionsCache::converted(Entry& entry, const Node& conversion) {
  const std::scoped_lock lock(mutex_);
  TableRef& table = entry.tables[conversion.outputs[0]];
  if (table.data != nullptr) return table;
  const Product& product = plan_.products[conversion.outputs[0]];
  const TableRef& from = entry.tables[conversion.inputs[0]];
  std::vector<std::byte> memory(
      static_cast<std::size_t>(from.capacity) * product.schema->rowBytes() + 1);
  const TableRef to{memory.data(), nullptr, from.capacity, from.capacity};
  if (const AlarmCause* misfit = copyOnHost(product.columns, from, to))
    throw Error(misfit->message);
  entry.memory.push_back(std::move(memory));
  return table = to;
}

void ConditionsCache::dropUploads() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [last, entry] : byLastRun_) entry->dropUploads();
}

TableRef ConditionsCache::onDevice(Entry& entry, int product, Card& card, Stream& stream,
                                   std::int64_t& bytes) {
  TableRef table = entry.tables[product];
  const std::size_t size =
      static_cast<std::size_t>(table.stride) * plan_.products[product].schema->rowBytes() + 1;
  // Held until the guard is recorded, so that nobody can wait for it before that.
  const std::scoped_lock lock(mutex_);
  Entry::Upload& upload = entry.uploads[{&card, product}];
  if (upload.guard == nullptr) {
    if (upload.pinned.data == nullptr)
      upload.pinned = card.memory().take(Space::Pinned, size, size);
    if (upload.device.data == nullptr)
      upload.device = card.memory().take(Space::Device, size, size);
    std::memcpy(upload.pinned.data, table.data, size);
    stream.upload(upload.device.data, upload.pinned.data, size);
    upload.guard = card.record(stream);
    bytes += static_cast<std::int64_t>(size) - 1;
  } else {
    stream.wait(*upload.guard);
  }
  table.data = upload.device.data;
  return table;
}

}  // namespace convoy::detail
