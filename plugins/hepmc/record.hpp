#pragma once

#include <unordered_map>

#include <convoy/table.hpp>

#include "hepmc/fields.hpp"

namespace convoy::hepmc {

// clang-format off
CONVOY_TABLE(Record, (double, px, .unit = "GeV"), (double, py, .unit = "GeV"), (double, pz, .unit = "GeV"),
             (double, energy, .unit = "GeV"), (std::int32_t, pdg_id), (std::int32_t, status), (std::int32_t, parent));
// clang-format on

/// Gathers all particles of an event, and finds the first parent of each. A line may name a
/// particle or a vertex that comes later, so that is done last. Particles have positive numbers,
/// and vertices negative ones.
class RecordBuilder {
 public:
  /// Takes a V line of HepMC3, which lists the particles that come in: "V -3 0 [4,5]".
  void readVertex3(std::string_view line) {
    const auto vertex = Fields(line).number<std::int64_t>("the vertex's number");
    const std::size_t open = line.find('['), end = line.find_first_of(",]", open);
    if (end == std::string_view::npos) throw Error("the vertex has no list of incoming particles");
    const std::string_view first = text::trimmed(line.substr(open + 1, end - open - 1));
    const auto particle = first.empty() ? 0 : numberIn<std::int64_t>(first);
    if (!particle) throw Error(text::quoted(first) + " is not the number of a particle");
    firstIncoming_[vertex] = *particle;
  }
  /// In HepMC2 a vertex's particles follow it, and each names the vertex that it ends in.
  void beginVertex2(std::int64_t vertex) { firstIncoming_.try_emplace(vertex_ = vertex, 0); }
  void addParticle2(std::int64_t number, const Record::Row& row, std::int64_t endVertex) {
    if (std::int64_t& first = firstIncoming_[endVertex]; first == 0) first = number;
    addParticle(number, row, endVertex == vertex_ ? 0 : vertex_);
  }
  /// `origin` is the particle or the vertex that it comes from, or 0.
  void addParticle(std::int64_t number, const Record::Row& row, std::int64_t origin) {
    if (!rowOf_.emplace(number, rows_.size()).second)
      throw Error(fmt::format("the event has particle {} twice", number));
    rows_.push_back(row);
    origins_.push_back(origin);
  }

  std::vector<Record::Row> finish() {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::int64_t origin = origins_[row];
      const std::int64_t parent = origin < 0 ? lookUp(firstIncoming_, origin, "vertex") : origin;
      rows_[row].parent =
          parent != 0 ? static_cast<std::int32_t>(lookUp(rowOf_, parent, "particle")) : -1;
    }
    return std::move(rows_);
  }

 private:
  using ByNumber = std::unordered_map<std::int64_t, std::int64_t>;

  static std::int64_t lookUp(const ByNumber& known, std::int64_t number, const char* what) {
    const auto found = known.find(number);
    if (found == known.end())
      throw Error(fmt::format("the event names {} {}, and lacks it", what, number));
    return found->second;
  }

  std::vector<Record::Row> rows_;
  std::vector<std::int64_t> origins_;
  ByNumber rowOf_, firstIncoming_;
  std::int64_t vertex_ = 0;
};

}  // namespace convoy::hepmc
