#include "bench/host_baselines.hpp"

#include <HepMC3/GenEvent.h>
#include <HepMC3/GenParticle.h>
#include <HepMC3/ReaderAscii.h>
#include <deque>
#include <fastjet/ClusterSequence.hh>
#include <fmt/os.h>
#include <hdf5.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>

#include "base/clock.hpp"
#include "bench/measure.hpp"
#include "examples/words.hpp"

namespace convoy::bench {
namespace {

fastjet::JetDefinition antiKt() {
  fastjet::ClusterSequence::set_fastjet_banner_stream(nullptr);
  return {fastjet::antikt_algorithm, 0.4, fastjet::E_scheme, fastjet::Best};
}

/// In blocks that stay in the cache, and past the library's own.
std::int64_t readDataset(hid_t file, const std::string& name, std::vector<std::int64_t>& buffer) {
  const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  const hid_t dataset = H5Dopen2(file, name.c_str(), access);
  const hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
  const hssize_t size = H5Sget_simple_extent_npoints(space);
  for (hsize_t first = 0; std::cmp_less(first, size); first += buffer.size()) {
    const hsize_t count = std::min<hsize_t>(buffer.size(), size - first);
    const hid_t memory = H5Screate_simple(1, &count, nullptr);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
    require(H5Dread(dataset, type, memory, space, H5P_DEFAULT, buffer.data()) >= 0, "reading HDF5");
    H5Sclose(memory);
  }
  for (const hid_t handle : {space, type, dataset, access}) H5Idec_ref(handle);
  return size;
}

}  // namespace

std::vector<double> fastJetPts(const std::vector<Particles::Row>& particles) {
  std::vector<fastjet::PseudoJet> input;
  input.reserve(particles.size());
  for (const Particles::Row& row : particles)
    input.emplace_back(row.px, row.py, row.pz, row.energy);
  const fastjet::ClusterSequence sequence(input, antiKt());
  std::vector<double> pts;
  for (const fastjet::PseudoJet& jet : fastjet::sorted_by_pt(sequence.inclusive_jets(5)))
    pts.push_back(jet.pt());
  return pts;
}

void hepmcToJets(const std::string& input, const std::string& output) {
  HepMC3::ReaderAscii reader(input);
  auto file = fmt::output_file(output);
  file.print("event,pt,rapidity,phi,mass,constituents\n");
  std::vector<fastjet::PseudoJet> particles;
  for (HepMC3::GenEvent event; reader.read_event(event) && !reader.failed(); particles.clear()) {
    for (const auto& particle : event.particles()) {
      const HepMC3::FourVector& p = particle->momentum();
      if (particle->status() == 1) particles.emplace_back(p.px(), p.py(), p.pz(), p.e());
    }
    const fastjet::ClusterSequence sequence(particles, antiKt());
    for (const fastjet::PseudoJet& jet : fastjet::sorted_by_pt(sequence.inclusive_jets(5))) {
      file.print("{},{},{},{},{},{}\n", event.event_number(), jet.pt(), jet.rap(), jet.phi_std(),
                 jet.m(), jet.constituents().size());
    }
  }
}

std::int64_t readWithHdf5(const std::string& file) {
  const hid_t handle = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  std::vector<std::int64_t> buffer(65536);
  std::int64_t rows = 0;
  for (const char* name :
       {"events/number", "events/run", "events/weight", "tables/particles/offsets"})
    readDataset(handle, name, buffer);
  for (const Column& column : Particles::schema().columns())
    rows = readDataset(handle, "tables/particles/columns/" + column.name, buffer);
  H5Fclose(handle);
  return rows;
}

double runFlowGraph(std::int64_t events, int threads) {
  namespace flow = tbb::flow;
  struct Message {
    std::uint32_t first, last;
  };
  constexpr std::uint32_t stages = 8;
  return tbb::task_arena(threads).execute([&] {
    flow::graph graph;
    std::int64_t made = 0;
    flow::input_node<Message> source(graph, [&](tbb::flow_control& control) {
      if (made++ == events) control.stop();
      return Message{static_cast<std::uint32_t>(made), static_cast<std::uint32_t>(made)};
    });
    // Lightweight nodes, which must be noexcept, run in their predecessor's task.
    std::deque<flow::function_node<Message, Message, flow::lightweight>> nodes;
    std::atomic<bool> good = true;
    for (std::uint32_t k = 1; k <= stages; ++k) {
      nodes.emplace_back(graph, flow::unlimited, [k](Message in) noexcept {
        return Message{in.first, examples::step(in.last, k)};
      });
    }
    nodes.emplace_back(graph, flow::unlimited, [&](Message in) noexcept {
      for (std::uint32_t k = 1; k <= stages; ++k) in.first = examples::step(in.first, k);
      if (in.first != in.last) good = false;
      return in;
    });
    flow::make_edge(source, nodes[0]);
    for (std::size_t i = 1; i < nodes.size(); ++i) flow::make_edge(nodes[i - 1], nodes[i]);
    const double start = detail::now();
    source.activate();
    graph.wait_for_all();
    require(good, "a word of the flow graph");
    return detail::now() - start;
  });
}

}  // namespace convoy::bench
