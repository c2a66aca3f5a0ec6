#include <convoy/mutex.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(Kernels, SharedMemoryAndCollectivesMatchASerialLoop) {
  WordEvents input = randomWords(12, 1, 3000);
  input.push_back(
      randomWords(1, 30'000, 30'000)[0]);  // More shared memory than CUDA gives unasked.
  input.emplace_back(100, Words::Row{9});
  for (const std::string threads : {"32", "96", "1024"}) {
    TestJob job = makeJob(
        device, "modules.m = {type = 'DigestWords', words = 'source', threads = " + threads + "}");
    job.feed<Words>("words", input);
    const auto& digests = job.keep<Digests>("m");
    job.run();

    for (std::size_t event = 0; event < input.size(); ++event) {
      Digests::Row expected{0, UINT32_MAX, 0, 0, 0};
      for (int i = 0; i < std::ssize(input[event]); ++i) {
        const std::uint32_t word = input[event][i].word;
        if (word < expected.least) expected.least_at = i;
        expected = {expected.sum + word, std::min(expected.least, word),
                    std::max(expected.most, word), expected.least_at,
                    expected.sum_of_prefixes + expected.sum};
      }
      EXPECT_THAT(digests[event], ElementsAre(expected)) << threads << " threads, event " << event;
    }
  }
}

CONVOY_TEST(Kernels, ColumnsOfEveryWidthSurviveAppendingAndBothTransfers) {
  std::vector<std::vector<Mixed::Row>> input(7);
  for (std::size_t event = 0; event < input.size(); ++event) {
    for (int i = 0; i < static_cast<int>(event * event * 111); ++i) {
      input[event].push_back({i % 3 != 0, static_cast<std::int8_t>(i),
                              static_cast<std::uint16_t>(7 * i), i, UINT64_MAX - i,
                              static_cast<float>(i) / 4, i / 3.0});
    }
  }
  TestJob job = makeJob(device, "modules.m = {type = 'AppendFlagged', rows = 'source'}");
  job.feed<Mixed>("rows", input);
  const auto& output = job.keep<Mixed>("m");
  job.run();

  for (std::size_t event = 0; event < input.size(); ++event) {
    std::vector<Mixed::Row> rows = output[event];
    std::ranges::sort(rows, {}, &Mixed::Row::count);
    std::erase_if(input[event], [](const Mixed::Row& row) { return !row.flag; });
    EXPECT_TRUE(rows == input[event]) << event;
  }
}

CONVOY_TEST(Kernels, RandomNumbersDependOnSeedModuleAndEventAlone) {
  TestJob job = makeJob(device,
                        "source = {type = 'PacedSource', events = 200}\nmodules = {a.type = "
                        "'Noise', b.type = 'Noise'}");
  const auto& a = job.keep<Reals>("a");
  const auto& b = job.keep<Reals>("b");
  job.run();
  const std::vector<std::vector<Reals::Row>> first = a;
  EXPECT_NE(a[0], b[0]);
  EXPECT_NE(a[0], a[1]);

  double sum = 0, squares = 0;
  for (const auto& rows : first) {
    for (const auto [value] : rows) {
      sum += value;
      squares += value * value;
    }
  }
  EXPECT_NEAR(sum / 20'000, 0, 0.03);
  EXPECT_NEAR(squares / 20'000, 1, 0.04);

  for (const char* setting : {"job.batch=3", "job.threads=5", "job.skip_events=150"})
    job.set(setting);
  job.run();
  EXPECT_TRUE(std::ranges::equal(a, std::span(first).subspan(150)));
  job.set("job.seed=2");
  job.run();
  EXPECT_NE(a[0], first[150]);
}

TEST(Random, IsPhilox) {
  // The first two words that its authors publish for a key and a counter of zero.
  EXPECT_EQ(Random(0)(), 0xe169c58d'6627e8d5);
}

TEST(UniqueLock, OwnsWhatTheStandardOneWould) {
  Mutex mutex;
  UniqueLock deferred(mutex, std::defer_lock);
  EXPECT_FALSE(deferred.owns_lock());
  {
    UniqueLock first(mutex);
    EXPECT_FALSE(UniqueLock(mutex, std::try_to_lock).owns_lock());
    const UniqueLock second = std::move(first);
    EXPECT_TRUE(second.owns_lock());
    EXPECT_FALSE(deferred.try_lock());
  }
  EXPECT_TRUE(deferred.try_lock());
  EXPECT_EQ(deferred.release(), &mutex);
  EXPECT_FALSE(deferred.owns_lock());
  EXPECT_FALSE(mutex.try_lock());

  UniqueLock adopted(mutex, std::adopt_lock);
  adopted.unlock();
  adopted = UniqueLock(mutex, std::try_to_lock);
  EXPECT_TRUE(adopted.owns_lock());
  adopted = UniqueLock();
  EXPECT_TRUE(mutex.try_lock());
}

}  // namespace convoy::test
