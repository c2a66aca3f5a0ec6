/// Modules that use what a kernel is offered.
#include <convoy/mutex.hpp>
#include <convoy/producer.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void digestWords(const Block& block, Words::ConstView in, Digests::View out) {
  auto* words = block.shared<std::uint32_t>();
  for (const int i : block.range(in.size())) words[in.size() - 1 - i] = in.word[i];
  block.sync();
  Digests::Row own{0, UINT32_MAX, 0, INT32_MAX, 0};
  std::int64_t running = 0;
  for (int first = 0; first < in.size(); first += block.threads()) {
    const int i = first + block.thread();
    const std::uint32_t word = i < in.size() ? words[in.size() - 1 - i] : 0;
    const auto [before, total] = block.scan(std::int64_t{word});
    if (i < in.size()) {
      own.sum += word;
      own.sum_of_prefixes += running + before;
      own.most = word > own.most ? word : own.most;
      if (word < own.least) own = {own.sum, word, own.most, i, own.sum_of_prefixes};
    }
    running += total;
  }
  // Shifted, so that the doubles have both signs.
  const Digests::Row all{block.sum(own.sum), block.min(own.least), block.max(own.most),
                         block.argMin(own.least - 1e7, own.least_at).index,
                         block.sum(own.sum_of_prefixes)};
  if (block.leader()) out.store(0, all);
}

struct DigestWords : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Digests> output{this, "digest", "One row"};
  Parameter<int> threads{this, "threads", 128, "Threads a block"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.launch<digestWords>({1, *threads, 4 * in.capacity()}, in, gpu.create(output, 1));
  }
};
CONVOY_MODULE(DigestWords, "Uses shared memory and each collective");

CONVOY_KERNEL void appendFlagged(int i, Mixed::ConstView in, Mixed::AppendView out) {
  if (in.flag[i]) out.store(out.append(), in.load(i));
}

struct AppendFlagged : Producer {
  DeviceInput<Mixed> input{this, "rows", "The rows"};
  DeviceOutput<Mixed> output{this, "rows", "Those with the flag, in any order"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<appendFlagged>(in.size(), in, gpu.reserve(output, in.capacity()));
  }
};
CONVOY_MODULE(AppendFlagged, "Appends to a table with columns of every width");

CONVOY_KERNEL void drawNormal(int i, Reals::View out, Random random) {
  out.value[i] = random.fork(i).normal();
}

struct Noise : Producer {
  DeviceOutput<Reals> output{this, "values", "100 normal numbers"};

  void produce(Event& event, ScopedContext& gpu) const {
    gpu.forEach<drawNormal>(100, gpu.create(output, 100), event.random());
  }
};
CONVOY_MODULE(Noise, "Draws random numbers in a kernel");

enum class LockForm : std::uint8_t { Plain, Try, Defer, Adopt };

CONVOY_KERNEL UniqueLock lockBy(LockForm form, Mutex& mutex) {
  if (form == LockForm::Plain) return UniqueLock(mutex);
  if (form == LockForm::Adopt) {
    mutex.lock();
    return {mutex, std::adopt_lock};
  }
  UniqueLock lock = form == LockForm::Try ? UniqueLock(mutex, std::try_to_lock)
                                          : UniqueLock(mutex, std::defer_lock);
  if (!lock.owns_lock()) lock.lock();
  return lock;
}

CONVOY_KERNEL void clearCount(int /*i*/, Words::View count) { count.word[0] = 0; }

CONVOY_KERNEL void countUnderLock(const Block& block, Mutex* mutex, Words::View count,
                                  LockForm form) {
  if (!block.leader()) return;
  const UniqueLock lock = lockBy(form, *mutex);
  ++count.word[0];
}

struct CountUnderLock : Producer {
  DeviceOutput<Words> output{this, "count", "One word, which each block adds 1 to"};
  Parameter<int> blocks{this, "blocks", 262'144, "Blocks of 32 threads"};
  Choice<LockForm> form{this,
                        "form",
                        {{"plain", LockForm::Plain},
                         {"try", LockForm::Try},
                         {"defer", LockForm::Defer},
                         {"adopt", LockForm::Adopt}},
                        "How the lock is taken"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto count = gpu.create(output, 1);
    gpu.forEach<clearCount>(1, count);
    gpu.launch<countUnderLock>({*blocks, 32}, gpu.zeros<Mutex>(1), count, *form);
  }
};
CONVOY_MODULE(CountUnderLock, "Counts blocks in a plain word");

constexpr int tileSide = 32;

CONVOY_KERNEL void transposeTile(const Block& block, Words::ConstView in, Words::View out,
                                 int side) {
  auto* tile = block.shared<std::uint32_t>();
  const int left = block.index() % (side / tileSide) * tileSide,
            top = block.index() / (side / tileSide) * tileSide;
  for (const int i : block.range(tileSide * tileSide))
    tile[i] = in.word[(top + i / tileSide) * side + left + i % tileSide];
  block.sync();
  for (const int i : block.range(tileSide * tileSide)) {
    out.word[(left + i / tileSide) * side + top + i % tileSide] =
        tile[i % tileSide * tileSide + i / tileSide];
  }
}

struct Transpose : Producer {
  DeviceInput<Words> input{this, "matrix", "A square matrix, row by row"};
  DeviceOutput<Words> output{this, "matrix", "Its transpose"};
  Parameter<int> side{this, "side", 1024, "A multiple of 32"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const int tiles = *side / tileSide;
    gpu.launch<transposeTile>({tiles * tiles, 256, 4 * tileSide * tileSide}, in,
                              gpu.create(output, in.size()), *side);
  }
};
CONVOY_MODULE(Transpose, "Transposes a matrix in tiles");

}  // namespace convoy::test
