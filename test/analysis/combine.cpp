#include <fmt/format.h>
#include <numeric>

#include "support/jobs.hpp"

namespace convoy::test::combine {

// clang-format off
CONVOY_TABLE(Objects, (float, pt), (float, eta), (float, phi), (float, mass));
CONVOY_TABLE(Sums, (double, pt), (double, eta), (double, phi), (double, mass), (int, i), (int, j), (int, k, .optional = true));
CONVOY_TABLE(MassesAndRows, (int, j), (double, mass));
// clang-format on

std::vector<std::vector<Objects::Row>> randomObjects(const std::vector<int>& counts) {
  Random random(5);
  const auto upTo = [&](double most) { return static_cast<float>(most * random.uniform()); };
  std::vector<std::vector<Objects::Row>> events;
  for (const int count : counts) {
    for (Objects::Row& row : events.emplace_back(count))
      row = {10 + upTo(90), upTo(5) - 2.5F, upTo(6) - 3, upTo(20)};
  }
  return events;
}

TestJob combining(const std::string& device, int n) {
  return makeJob(device, fmt::format(R"(job.batch = 5
      modules.there = {{type = "OnDevice", table = "source"}}
      modules.sums = {{type = "Combine", table = "there", n = {}}})",
                                     n));
}

void expectSumOf(const Sums::Row& sum, const std::vector<Objects::Row>& members) {
  double px = 0, py = 0, pz = 0, energy = 0;
  for (const Objects::Row& member : members) {
    const double pt = member.pt, eta = member.eta, phi = member.phi;
    px += pt * std::cos(phi), py += pt * std::sin(phi), pz += pt * std::sinh(eta);
    energy += std::hypot(pt * std::cosh(eta), static_cast<double>(member.mass));
  }
  EXPECT_NEAR(sum.pt * std::cos(sum.phi), px, 1e-9);
  EXPECT_NEAR(sum.pt * std::sin(sum.phi), py, 1e-9);
  EXPECT_NEAR(sum.pt * std::sinh(sum.eta), pz, 1e-9);
  EXPECT_NEAR(std::hypot(sum.pt * std::cosh(sum.eta), sum.mass), energy, 1e-9);
}

CONVOY_TEST(Combine, MakesEveryPairOrTripleInOrder) {
  const auto input = randomObjects({0, 1, 2, 3, 0, 7, 1, 0, 0, 0, 12, 2});
  for (const int n : {2, 3}) {
    TestJob job = combining(device, n);
    job.feed<Objects>("objects", input);
    const auto& sums = job.keep<Sums>("sums");
    job.run();
    EXPECT_EQ(statsOf(job, "sums").launches > 0, device != "cpu");
    for (std::size_t event = 0; event < input.size(); ++event) {
      const auto& rows = input[event];
      std::vector<int> chosen(rows.size());
      std::fill_n(chosen.begin(), std::min<std::size_t>(n, rows.size()), 1);
      std::size_t next = 0;
      for (bool more = std::ssize(rows) >= n; more;
           more = std::ranges::prev_permutation(chosen).found) {
        std::vector<int> places;
        std::vector<Objects::Row> members;
        for (int row = 0; row < std::ssize(rows); ++row) {
          if (chosen[row] == 1) places.push_back(row), members.push_back(rows[row]);
        }
        const Sums::Row& sum = sums.at(event).at(next++);
        places.resize(3);
        EXPECT_THAT(places, ElementsAre(sum.i, sum.j, sum.k));
        expectSumOf(sum, members);
      }
      EXPECT_EQ(sums.at(event).size(), next);
    }
  }
}

CONVOY_TEST(Combine, GivesTheSameColumnsIfOnlySomeAreRead) {
  TestJob all = combining(device, 3), some = combining(device, 3);
  for (TestJob* job : {&all, &some}) job->feed<Objects>("objects", randomObjects({5, 0, 4}));
  const auto& whole = all.keep<Sums>("sums");
  const auto& narrow = some.keep<MassesAndRows>("sums");
  all.run();
  some.run();
  ASSERT_THAT(narrow, ElementsAre(testing::SizeIs(10), testing::IsEmpty(), testing::SizeIs(4)));
  for (std::size_t row = 0; row < 4; ++row) {
    EXPECT_EQ(narrow[2][row].mass, whole[2][row].mass);
    EXPECT_EQ(narrow[2][row].j, whole[2][row].j);
  }
}

CONVOY_TEST(Combine, AnEventWithTooManyFailsAlone) {
  TestJob job = combining(device, 3);
  job.set("job.on_error=skip");
  job.feed<Objects>("objects", randomObjects({3, 183, 4}));
  const auto& sums = job.keep<Sums>("sums");
  job.run();
  EXPECT_THAT(sums, ElementsAre(testing::SizeIs(1), testing::SizeIs(4)));
  EXPECT_THAT(job.warnings(),
              ElementsAre(AllOf(HasSubstr("on event 1"),
                                HasSubstr("its 183 rows of there make more than 1000000"))));
}

}  // namespace convoy::test::combine
