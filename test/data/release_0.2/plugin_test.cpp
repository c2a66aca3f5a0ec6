/// A test written with the kit of release 0.2. Like the other files here, it never changes.
#include <convoy/particles.hpp>
#include <convoy/testing.hpp>

CONVOY_TEST(Release02, ItsTestKitFeedsAndKeeps) {
  using convoy::Particles;
  convoy::TestJob first(device,
                        R"(modules.hard = {type = "SelectParticles", particles = "source"})");
  convoy::TestJob job(std::move(first));
  job.set("modules.hard.min_pt=2");
  const convoy::TestValue<Particles> rows{{3, 0, 0, 3, 22}, {1, 0, 0, 1, 22}};
  job.feed<Particles>("particles", {rows, {}});
  job.feed<std::string>("note", {"one", "two"});
  job.feedHeaders(std::vector<convoy::TestJob::Header>{{.number = 7, .run = 1}, {8, 1, 0.5}});
  const convoy::Kept<Particles>& hard = job.keep<Particles>("hard");
  const auto& notes = job.keep<std::string>("source.note");
  job.run();

  EXPECT_EQ(hard.numbers, (std::vector<std::int64_t>{7, 8}));
  EXPECT_EQ(hard[0], std::vector{rows[0]});
  EXPECT_EQ(notes[1], "two");
  EXPECT_TRUE(job.warnings().empty());
  EXPECT_THROW(convoy::TestJob::fromFile(device, "no such file").run(), convoy::Error);
}
