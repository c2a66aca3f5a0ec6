/// Mistakes that must not compile, each with a message that says why.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

struct Misuse {
  std::string name;
  std::string body;
  std::string message;  ///< A regular expression.
  std::string signature = "void produce(convoy::Event& event, convoy::ScopedContext& gpu) const";
};

Outcome compile(const Misuse& misuse, const std::string& ending) {
  const Folder folder;
  folder.write("plugin" + ending, fmt::format(R"(
      #include <convoy/producer.hpp>
      CONVOY_TABLE(Hits, (float, energy));
      CONVOY_TABLE(Tracks, (float, pt));
      CONVOY_KERNEL void clear(int i, Hits::View hits) {{ hits.energy[i] = 0; }}
      CONVOY_KERNEL void sum(int, Tracks::ConstView) {{}}
      CONVOY_KERNEL void name(int, const std::string&) {{}}
      CONVOY_KERNEL void follow(int, const float*) {{}}
      struct Attempt : convoy::Producer {{
        DeviceInput<Hits> input{{this, "in", ""}};
        DeviceOutput<Hits> output{{this, "out", ""}};
        Input<Hits> onHost{{this, "host", ""}};
        {} {{ {} }}
      }};
      CONVOY_MODULE(Attempt, "");)",
                                              misuse.signature, misuse.body));
  return folder.run("LC_ALL=C convoy describe Attempt --plugins plugin" + ending);
}

std::vector<Misuse> misuses() {
  const std::string coroutine =
      "convoy::Task produce(convoy::Event&, convoy::ScopedContext& gpu) const";
  return {
      {"ReadingADeviceProductWithoutTheContext", "event.read(input);",
       "a device product is read through the context"},
      {"IndexingScratchMemory", "gpu.scratch<float>(1)[0] = 1;",
       "device memory cannot be indexed in produce"},
      {"IndexingADeviceTable", "gpu.create(output, 1).energy[0] = 1;",
       "DeviceTable.* has no member .*energy"},
      {"WritingToADeviceInput", "gpu.forEach<clear>(1, gpu.read(input));",
       "an input cannot be written to"},
      {"WritingToAHostInput", "event.read(onHost).energy[0] = 1;",
       "read-only|must be a modifiable"},
      {"PassingAnotherTable", "gpu.forEach<sum>(1, gpu.read(input));",
       "a view of another table type"},
      {"PassingWhatIsNotTriviallyCopyable", "gpu.forEach<name>(1, std::string());",
       "must be trivially copyable"},
      {"PassingAHostPointer", "gpu.forEach<follow>(1, event.read(onHost).energy);",
       "cannot follow a pointer to host memory"},
      {"DroppingAnAwaitable", "gpu.fetch(gpu.read(input)); co_return;",
       "nothing is fetched unless this is co_awaited", coroutine},
      {"ScratchThatIsAlignedTooWidely",
       "struct alignas(512) Wide { int word; }; gpu.scratch<Wide>(1);", "aligned to 256 at most"},
      {"MakingAContext", "convoy::ScopedContext own(event, nullptr, false);",
       "ScopedContext.*(private|inaccessible)"},
      {"CopyingAContext", "auto copy = gpu;",
       "deleted function.*ScopedContext|ScopedContext.*deleted function"},
      {"AProduceThatIsNotConst", "", "a Producer has one public produce",
       "void produce(convoy::Event&, convoy::ScopedContext&)"},
      {"AProduceOfOtherArguments", "", "a Producer has one public produce",
       "void produce(convoy::ScopedContext&) const"}};
}

}  // namespace

class DoesNotCompile : public testing::TestWithParam<std::size_t> {};

TEST_P(DoesNotCompile, AndSaysWhy) {
  const Misuse misuse = misuses()[GetParam()];
  const Outcome outcome = compile(misuse, ".cu");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("does not compile"), testing::ContainsRegex(misuse.message)));
}
INSTANTIATE_TEST_SUITE_P(Misuse, DoesNotCompile, testing::Range<std::size_t>(0, misuses().size()),
                         [](const auto& test) { return misuses()[test.param].name; });

// They share one file, since each run of a compiler takes seconds.
TEST(Misuse, ProductsThatAreNotAllowedGiveOneErrorEach) {
  const Folder folder;
  folder.write("plugin.cpp", R"(
      #include <convoy/producer.hpp>
      CONVOY_TABLE(Tracks, (float[15], cov), (std::string, name), (float, pt));
      struct Work { float* values; };
      CONVOY_KERNEL void set(int, int*) {}
      CONVOY_KERNEL void work(int, Work) {}
      struct Attempt : convoy::Producer {
        DeviceInput<int> number{this, "number", ""};
        DeviceInput<Tracks> tracks{this, "tracks", ""};
        DeviceOutput<std::vector<int>> list{this, "list", ""};
        void produce(convoy::Event&, convoy::ScopedContext& gpu) const {
          gpu.forEach<set>(1, gpu.read(number));
          gpu.forEach<work>(1, gpu.bundle<Work>(gpu.read(tracks)));
          gpu.create(list);
        }
      };
      CONVOY_MODULE(Attempt, "");)");
  const std::string errors =
      folder
          .run("LC_ALL=C convoy describe Attempt --plugins plugin.cpp 2>&1 | grep 'pp:.* error: '")
          .out;
  EXPECT_THAT(errors,
              AllOf(HasSubstr("column cov cannot be a float[15]"),
                    HasSubstr("column name cannot be a std::string"),
                    HasSubstr("a product on the device is a table, or a trivially copyable"),
                    HasSubstr("for an input that is a pointer to const"),
                    HasSubstr("cannot be made of these members")));
  EXPECT_EQ(std::ranges::count(errors, '\n'), 5) << errors;
}

TEST(Misuse, TheSameProducerUsedWellCompilesWithBothCompilers) {
  for (const char* ending : {".cpp", ".cu"}) {
    const Outcome outcome = compile(
        {"", "gpu.forEach<clear>(1, gpu.create(output, event.read(onHost).size()));", ""}, ending);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

}  // namespace convoy::test
