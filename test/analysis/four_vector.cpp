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

TEST(FourVector, AnglesWrapRound) {
  EXPECT_NEAR(deltaPhi(3, -3), 6 - 2 * std::numbers::pi, 1e-15);
  EXPECT_NEAR(deltaR(1, 0.1, 1.3, 0.5 + 4 * std::numbers::pi), 0.5, 1e-14);
}

}  // namespace convoy::test
