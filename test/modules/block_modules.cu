/// Modules that use the algorithms, warps and atomics, and some whose barriers are wrong.
#include <convoy/algorithms.hpp>
#include <convoy/producer.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL double realKey(int i, Words::ConstView in) {
  return in.word[i] % 50 == 0 ? NAN : static_cast<double>(in.word[i] % 50) - 20;
}
CONVOY_KERNEL std::uint32_t wordAt(int i, const Words::ConstView& in) noexcept {
  return in.word[i];
}
CONVOY_KERNEL bool isMultiple(int i, Words::ConstView in, std::uint32_t of) {
  return in.word[i] % of == 0;
}
CONVOY_KERNEL int binOf(int i, Words::ConstView in) {
  return static_cast<int>(in.word[i] % 40) - 3;
}

template <class T>
CONVOY_KERNEL void storeWord(int i, const T* values, Words::View out) {
  out.word[i] = values[i];
}

CONVOY_KERNEL void storeSumUpTo(int i, const std::uint32_t* sums, Words::View out) {
  out.word[i] = sums[i + 1];
}

CONVOY_KERNEL void sumBins(int bin, Association::ConstView bins, Words::ConstView in,
                           Words::View out) {
  out.word[bin] = itemsOf(bins, bin - 1, bin + 1).size();
  for (const int item : itemsOf(bins, bin)) out.word[bin] += in.word[item];
}

struct UseAlgorithms : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> order{this, "order", "Their indices, by realKey"};
  DeviceOutput<Words> sums{this, "sums", "The sum of the words up to each"};
  DeviceOutput<Words> kept{this, "kept", "The indices of the multiples of 3"};
  DeviceOutput<Association> bins{this, "bins", "By binOf"};
  DeviceOutput<Words> ofBins{this, "of_bins", "As sumBins makes them"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<storeWord<int>>(in.size(), sortByKey<realKey>(gpu, in.size(), in),
                                gpu.create(order, in.size()));
    gpu.forEach<storeSumUpTo>(in.size(), prefixSum<wordAt>(gpu, in.size(), in),
                              gpu.create(sums, in.size()));
    const auto [indices, size] = compact<isMultiple>(gpu, in.size(), in, 3U);
    gpu.forEach<storeWord<int>>(size, indices, gpu.create(kept, size));
    gpu.forEach<sumBins>(40, associate<binOf>(gpu, bins, in.size(), in), in,
                         gpu.create(ofBins, 40));
  }
};
CONVOY_MODULE(UseAlgorithms, "Sorts, sums, compacts and bins words");

CONVOY_KERNEL void askLanes(const Block& block, Words::ConstView in, Lanes::View out) {
  const Warp warp = block.warp();
  for (const int i : block.range(in.size())) {
    const std::uint32_t word = in.word[i];
    out.store(i, {warp.lanes(), warp.shuffle(word, warp.lane() - 1),
                  warp.shuffle(word / 2.0, warp.lane() ^ 1), warp.ballot(word % 2 == 1),
                  warp.any(word % 32 == 0), warp.all(word % 32 != 1)});
    warp.sync();
  }
}

CONVOY_KERNEL void startAtomics(int /*i*/, AtomicResults* results) {
  *results = {0, ~0U, 0, 0, HUGE_VALF, -HUGE_VAL, 0, 0};
}

CONVOY_KERNEL void applyAtomics(int i, Words::ConstView in, AtomicResults* results) {
  const std::uint32_t word = in.word[i];
  atomicSub(results->less, word);
  atomicAnd(results->all, word | 0x5555);
  atomicOr(results->any, word & 0x5555);
  atomicXor(results->parity, std::uint64_t{word} << 20);
  atomicMin(results->least, i == 0 ? NAN : -static_cast<float>(word));
  atomicMax(results->most, word - 1e10);
  atomicAdd(results->sumOfReplaced, atomicExchange(results->last, word));
}

struct UseWarpsAndAtomics : Producer {
  DeviceInput<Words> input{this, "words", "A multiple of 32 words"};
  DeviceOutput<Lanes> lanes{this, "lanes", "For each word"};
  DeviceOutput<AtomicResults> atomics{this, "atomics", "Of all words"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.launch<askLanes>({.threads = 64}, in, gpu.create(lanes, in.size()));
    const auto results = gpu.create(atomics);
    gpu.forEach<startAtomics>(1, results);
    gpu.forEach<applyAtomics>(in.size(), in, results);
  }
};
CONVOY_MODULE(UseWarpsAndAtomics, "Shuffles, votes, and applies each atomic");

enum class Flaw : std::uint8_t { None, NoBarriers, NoBarrierInLoop, ReturnsEarly, TwoBarriers };

CONVOY_KERNEL void sumInTree(const Block& block, Words::ConstView in, std::uint32_t* total,
                             Flaw flaw) noexcept {
  auto* const partial = block.shared<std::uint32_t>();
  partial[block.thread()] = 0;
  for (const int i : block.range(in.size())) partial[block.thread()] += in.word[i];
  if (flaw == Flaw::TwoBarriers && block.thread() == 5) {  // NOLINT(bugprone-branch-clone)
    block.sync();
  } else if (flaw != Flaw::NoBarriers) {
    block.sync();
  }
  for (int half = block.threads() / 2; half > 0; half /= 2) {
    if (flaw == Flaw::ReturnsEarly && block.thread() >= half) return;
    if (block.thread() < half) partial[block.thread()] += partial[block.thread() + half];
    if (flaw != Flaw::NoBarriers && flaw != Flaw::NoBarrierInLoop) block.sync();
  }
  if (block.leader()) *total = partial[0];
}

struct SumInTree : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<std::uint32_t> total{this, "total", "Their sum"};
  Choice<Flaw> flaw{this,
                    "flaw",
                    {{"none", Flaw::None},
                     {"no_barriers", Flaw::NoBarriers},
                     {"no_barrier_in_loop", Flaw::NoBarrierInLoop},
                     {"returns_early", Flaw::ReturnsEarly},
                     {"two_barriers", Flaw::TwoBarriers}},
                    "What is wrong with the kernel"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    gpu.launch<sumInTree>({.threads = 64, .sharedBytes = 256}, gpu.read(input), gpu.create(total),
                          *flaw);
  }
};
CONVOY_MODULE(SumInTree, "The textbook reduction in shared memory");

}  // namespace convoy::test
