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

  explicit Entry(const Plan& plan) : plan_(plan) {}
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() {
    for (const auto& [product, table] : tables) {
      const auto destroy = plan_.products[product].output->type.destroy;
      if (destroy != nullptr && table.data != nullptr) destroy(table.data);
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
    loadedBytes += bytes;
    return memory.emplace_back(bytes + 1).data();
  }
  void* state(int /*index*/) override { throw Error("conditions have no slot state"); }
  void addHold() override {}
  void dropHold() override {}

  RunRange runs{};
  /// It begins with an allowance for the bookkeeping and the least blocks of an upload.
  std::size_t loadedBytes = 16 << 10;
  std::map<int, TableRef> tables;  ///< By product.
  std::vector<std::vector<std::byte>> memory;
  std::map<std::pair<Card*, int>, Upload> uploads;

 private:
  const Plan& plan_;
};

bool ConditionsCache::covers(const Entry& entry, std::int64_t run) {
  return entry.runs.first <= run && run <= entry.runs.last;
}

TableRef ConditionsCache::onHost(const Entry& entry, int product) {
  const std::scoped_lock lock(mutex_);
  return entry.tables.at(product);
}

std::shared_ptr<ConditionsCache::Entry> ConditionsCache::entryFor(std::int64_t run) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = byLastRun_.lower_bound(run);
      found != byLastRun_.end() && covers(**found->second, run)) {
    byUse_.splice(byUse_.end(), byUse_, found->second);
    return byUse_.back();
  }
  std::shared_ptr<Entry> entry = load(run);
  const RunRange runs = entry->runs;
  const auto next = byLastRun_.lower_bound(runs.first);
  if (!covers(*entry, run) ||
      (next != byLastRun_.end() && (*next->second)->runs.first <= runs.last)) {
    throw Error(fmt::format(
        "load returned runs {} to {} for run {}; a range must hold its run and overlap no other",
        runs.first, runs.last, run));
  }
  byLastRun_[runs.last] = byUse_.insert(byUse_.end(), entry);
  bytes_ += entry->loadedBytes;
  forgetUnused();
  return entry;
}

std::shared_ptr<ConditionsCache::Entry> ConditionsCache::load(std::int64_t run) const {
  auto entry = std::make_shared<Entry>(plan_);
  std::vector<TableRef*> refs(plan_.products.size());
  for (const int product : node_.outputs) refs[product] = &entry->tables[product];
  // Which event comes first is a matter of chance, so the module sees its run and nothing else.
  EventHeader header{.run = run};
  entry->refs = refs.data();
  entry->headers = &header;
  entry->seed = seed_;
  Event view = Access::event(*entry, 0);
  entry->runs = node_.instance->type->load(*node_.instance->module, view);
  for (const auto& [product, table] : entry->tables) {
    if (table.data == nullptr) throw Error(notMade(*plan_.products[product].output));
  }
  return entry;
}

void ConditionsCache::forgetUnused() {
  while (bytes_ > mostBytes && byUse_.size() > leastEntries && byUse_.front().use_count() == 1) {
    bytes_ -= byUse_.front()->loadedBytes;
    byLastRun_.erase(byUse_.front()->runs.last);
    byUse_.pop_front();
  }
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
  for (const auto& entry : byUse_) entry->dropUploads();
}

TableRef ConditionsCache::onDevice(Entry& entry, int product, Card& card, Stream& stream,
                                   std::int64_t& bytes) {
  // Held until the guard is recorded, so that nobody can wait for it before that.
  const std::scoped_lock lock(mutex_);
  TableRef table = entry.tables.at(product);
  const std::size_t size =
      static_cast<std::size_t>(table.stride) * plan_.products[product].schema->rowBytes() + 1;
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
