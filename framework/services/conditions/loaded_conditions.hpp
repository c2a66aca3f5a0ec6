#pragma once

#include "device/pooled_device.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// What one call of a conditions module has made, with the copies that readers have needed of it.
/// All of it lies in the devices' pools, and so counts against the budget. Whoever uses it holds it
/// until their streams have drained. Thread-safe.
class LoadedConditions final : private Scope,
                               public std::enable_shared_from_this<LoadedConditions> {
 public:
  /// A product that the module reads, and the conditions that it is part of.
  struct Input {
    TableRef ref;
    LoadedConditions* owner;
  };

  LoadedConditions() = default;
  LoadedConditions(const LoadedConditions&) = delete;
  LoadedConditions& operator=(const LoadedConditions&) = delete;
  ~LoadedConditions();

  /// Calls the module once, and throws what that throws. There is an input `given` for each of its
  /// connections. One that the config leaves out has no owner.
  void load(const Instance& instance, std::uint64_t randomSeed, RunAndBlock block,
            std::vector<Input> given, MemoryPool& pool);

  const BlockRange& range() const { return range_; }
  /// The memory that it took to load, with a guess at what objects have allocated for themselves.
  std::size_t bytes() const { return bytes_; }

  /// What the module has made of that product.
  TableRef original(const Product& product);
  /// The copy that `product` is of `from`, which is made once. Throws if a value does not fit.
  TableRef converted(const Product& product, const TableRef& from, MemoryPool& pool);
  /// The device's copy of `from`, which work enqueued on `stream` after this call may read. The
  /// first caller uploads it, through the pinned memory that `stage` gives. Others wait for its
  /// guard.
  TableRef uploaded(const Product& product, const TableRef& from, PooledDevice& device,
                    Stream& stream, const std::function<std::byte*(std::size_t)>& stage);
  /// Gives back the memory of the devices' copies. No batch may be in flight.
  void dropUploads();

 private:
  struct Copy {
    TableRef ref;
    OwnedBlock memory;
    PooledDevice::RecordedGuard guard;
  };
  /// An output in one layout, on a device or else on the host.
  using Form = std::tuple<const OutputSpec*, const Schema*, const PooledDevice*>;

  std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) override;
  EventHeader* readHeaders() override { return knownHeaders; }
  void* state(int /*index*/) override { throw Error("conditions have no slot state"); }
  void addHold() override {}
  void dropHold() override {}

  BlockRange range_ = RunRange{};
  std::size_t bytes_ = 16 << 10;  ///< It begins with an allowance for the bookkeeping.
  MemoryPool* pool_ = nullptr;
  std::vector<std::shared_ptr<LoadedConditions>> pointedInto_;
  std::map<const OutputSpec*, Copy> originals_;  ///< Constant once loaded.
  std::mutex mutex_;
  std::map<Form, Copy> copies_;
};

}  // namespace convoy::detail
