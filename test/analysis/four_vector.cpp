#include <gtest/gtest.h>

#include <convoy/four_vector.hpp>

namespace convoy::test {

TEST(FourVector, GivesBackItsCoordinatesAndAddsToAMass) {
  const auto muon = FourVector::fromPtEtaPhiMass(40, -1.2, 3, 0.5);
  EXPECT_NEAR(muon.pt(), 40, 1e-12);
  EXPECT_NEAR(muon.eta(), -1.2, 1e-12);
  EXPECT_NEAR(muon.phi(), 3, 1e-12);
  EXPECT_NEAR(muon.mass(), 0.5, 1e-9);
  EXPECT_EQ((FourVector{3, 0, 4, 5} + FourVector{-3, 0, -4, 5}).mass(), 10);
  EXPECT_EQ((FourVector{3, 0, 4, 5} - FourVector{0, 0, 0, 5}).mass(), -5);
  EXPECT_NEAR((FourVector{0, 0, 3, 5}).rapidity(), std::log(2), 1e-15);
  EXPECT_EQ((FourVector{0, 0, -3, 5}).eta(), -HUGE_VAL);
}

TEST(FourVector, PointsWhereTheLibrarysSineAndCosineDo) {
  for (int step = -70'000; step <= 70'000; ++step) {
    const double phi = step * 1e-4;
    const auto unit = FourVector::fromPtEtaPhiMass(1, 0, phi, 0);
    ASSERT_NEAR(unit.px, std::cos(phi), 1e-15) << phi;
    ASSERT_NEAR(unit.py, std::sin(phi), 1e-15) << phi;
  }
  for (const double phi : {0.0, 1e-300, std::numbers::pi, -std::numbers::pi})
    EXPECT_EQ(FourVector::fromPtEtaPhiMass(1, 0, phi, 0).phi(), phi);
  EXPECT_TRUE(std::isnan(FourVector::fromPtEtaPhiMass(1, 0, NAN, 0).px));
}

TEST(FourVector, AnglesWrapRound) {
  EXPECT_NEAR(deltaPhi(3, -3), 6 - 2 * std::numbers::pi, 1e-15);
  EXPECT_NEAR(deltaR(1, 0.1, 1.3, 0.5 + 4 * std::numbers::pi), 0.5, 1e-14);
}

TEST(FourVector, DeltaRHasTheAngleOfDeltaPhiToTheLastBit) {
  for (int step = -400; step <= 400; ++step) {
    for (const double phi : {step / 30.0, step * std::numbers::pi / 100})
      EXPECT_EQ(deltaR(2, phi, 2, 0), std::abs(deltaPhi(phi, 0))) << phi;
  }
  EXPECT_TRUE(std::isnan(deltaR(0, NAN, 0, 0)));
  EXPECT_TRUE(std::isnan(deltaR(0, HUGE_VAL, 0, 0)));
}

}  // namespace convoy::test
