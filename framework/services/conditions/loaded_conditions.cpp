#include "conditions/loaded_conditions.hpp"

#include <cstring>

#include "batch/stored_product.hpp"
#include "plan/columns.hpp"

namespace convoy::detail {

namespace {

/// What an object such as an `std::vector` holds cannot be seen, and is taken to be this much.
constexpr std::size_t bytesBehindAnObject = 4 << 20;

std::size_t bytesOf(const Product& product, const TableRef& table) {
  return static_cast<std::size_t>(table.stride) * product.schema->rowBytes();
}

}  // namespace

LoadedConditions::~LoadedConditions() {
  for (const auto& [output, made] : originals_) {
    if (output->type.destroy != nullptr && made.ref.data != nullptr)
      output->type.destroy(made.ref.data);
  }
}

void LoadedConditions::load(const Instance& instance, std::uint64_t randomSeed, RunAndBlock block,
                            std::vector<Input> given, MemoryPool& pool) {
  std::deque<ProductRows> products;
  for (Input& input : given)
    inputs.push_back(&products.emplace_back(ProductRows{.packed = {}, .ofEvents = &input.ref}));
  bool makesObjects = false;
  for (const OutputSpec* output : instance.module->convoyOutputs) {
    outputs.push_back(
        &products.emplace_back(ProductRows{.packed = {}, .ofEvents = &originals_[output].ref}));
    makesObjects |= output->type.object != nullptr;
    if (output->type.destroy != nullptr) bytes_ += bytesBehindAnObject;
  }
  // Which event comes first is a matter of chance, so the module sees nothing else of it.
  EventHeader header{.run = block.run, .block = block.block};
  double weight = 1;
  knownHeaders = &header;
  weights = &weight;
  seed = randomSeed;
  pool_ = &pool;
  Event view = Access::event(*this, 0);
  range_ = instance.type->load(*instance.module, view);
  for (const auto& [output, made] : originals_) {
    if (made.ref.data == nullptr) throw Error(notMade(*output));
  }
  for (const Input& input : given) {
    if (input.owner == nullptr) continue;
    range_ = {std::max(range_.first, input.owner->range_.first),
              std::min(range_.last, input.owner->range_.last)};
    if (makesObjects) pointedInto_.push_back(input.owner->shared_from_this());
  }
}

std::byte* LoadedConditions::allocate(const OutputSpec& output, int /*event*/, std::size_t bytes) {
  Copy& made = originals_.at(&output);
  if (made.ref.data != nullptr) throw Error(madeTwice(output));
  made.memory = OwnedBlock(*pool_, Space::Host, bytes);
  bytes_ += bytes;
  return made.memory.data();
}

TableRef LoadedConditions::original(const Product& product) {
  return originals_.at(product.output).ref;
}

TableRef LoadedConditions::converted(const Product& product, const TableRef& from,
                                     MemoryPool& pool) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = copies_[{product.output, product.schema, nullptr}];
  if (copy.ref.data != nullptr) return copy.ref;
  copy.memory = OwnedBlock(pool, Space::Host, bytesOf(product, from));
  const TableRef to{copy.memory.data(), nullptr, from.capacity, from.stride};
  if (const AlarmCause* misfit = copyOnHost(product.columns, from, to))
    throw Error(misfit->message);
  return copy.ref = to;
}

TableRef LoadedConditions::uploaded(const Product& product, const TableRef& from,
                                    PooledDevice& device, Stream& stream,
                                    const std::function<std::byte*(std::size_t)>& stage) {
  // Held until the guard is recorded, so that nobody can wait for it before that.
  const std::scoped_lock lock(mutex_);
  Copy& copy = copies_[{product.output, product.schema, &device}];
  if (copy.guard != nullptr) {
    stream.wait(*copy.guard);
    return copy.ref;
  }
  const ProductType& type = product.output->type;
  const std::size_t bytes = bytesOf(product, from);
  std::byte* pinned = stage(bytes);
  if (copy.memory.data() == nullptr)
    copy.memory = OwnedBlock(device.memory(), Space::Device, bytes + type.slack());
  copy.ref = from;
  copy.ref.data = type.align(copy.memory.data());
  std::memcpy(pinned, from.data, bytes);
  if (bytes > 0) stream.upload(copy.ref.data, pinned, bytes);
  copy.guard = device.record(stream);
  return copy.ref;
}

void LoadedConditions::dropUploads() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(copies_, [](const auto& copy) {
    return std::get<const PooledDevice*>(copy.first) != nullptr;
  });
}

}  // namespace convoy::detail
