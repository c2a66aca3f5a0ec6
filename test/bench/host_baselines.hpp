/// What one would write without Convoy, for the cases that run on the host.
#pragma once

#include <string>
#include <vector>

#include <convoy/particles.hpp>

namespace convoy::bench {

using ParticleEvents = std::vector<std::vector<Particles::Row>>;

/// The pt of each anti-kt jet of R = 0.4 above 5 GeV, falling.
std::vector<double> fastJetPts(const std::vector<Particles::Row>& particles);

/// Reads with the HepMC3 library, clusters with FastJet, and writes the jets as CSV.
void hepmcToJets(const std::string& input, const std::string& output);

/// Reads every dataset of a file of particles. Returns the number of particles.
std::int64_t readWithHdf5(const std::string& file);

/// A flow graph of eight multiply-adds. Returns its seconds.
double runFlowGraph(std::int64_t events, int threads);

}  // namespace convoy::bench
