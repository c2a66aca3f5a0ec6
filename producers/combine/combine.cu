#include <convoy/batch.hpp>
#include <convoy/four_vector.hpp>

namespace convoy::combine {

// clang-format off
CONVOY_TABLE(Momenta, (double, pt), (double, eta), (double, phi), (double, mass, .optional = true));
CONVOY_TABLE(Triples, (double, pt, .unit = "GeV"), (double, eta), (double, phi, .unit = "rad"),
             (double, mass, .unit = "GeV"), (std::int32_t, i), (std::int32_t, j), (std::int32_t, k));
// clang-format on

/// The ways to choose `n` of that many rows, where `n` is 2 or 3.
CONVOY_KERNEL std::int64_t combinations(std::int64_t rows, int n) {
  const std::int64_t pairs = rows * (rows - 1) / 2;
  return n == 2 ? pairs : pairs * (rows - 2) / 3;
}

/// One batch's work. Its pointers are all on the host, or all on the device.
struct Work {
  int n, events;
  const std::int64_t *inputOffsets, *outputOffsets;
  FourVector* vectors;  ///< For each row of the input.
  // Those that no module reads are null.
  double *pt, *eta, *phi, *mass;
  std::int32_t *i, *j, *k;

  CONVOY_KERNEL void store(std::int64_t row, const FourVector& sum, int first, int second) const {
    if (pt != nullptr) pt[row] = sum.pt();
    if (eta != nullptr) eta[row] = sum.eta();
    if (phi != nullptr) phi[row] = sum.phi();
    if (mass != nullptr) mass[row] = sum.mass();
    if (i != nullptr) i[row] = first;
    if (j != nullptr) j[row] = second;
  }
};

CONVOY_KERNEL void makeVector(int row, Momenta::ConstView in, Work work) {
  work.vectors[row] =
      FourVector::fromPtEtaPhiMass(in.pt[row], in.eta[row], in.phi[row], in.mass[row]);
}

/// Makes the combinations whose first member is that row of the input.
CONVOY_KERNEL void combineFrom(int row, Work work) {
  const int event = eventOfRow(row, work.inputOffsets, work.events);
  const std::int64_t first = work.inputOffsets[event], end = work.outputOffsets[event + 1];
  if (end == work.outputOffsets[event]) return;
  const FourVector* own = work.vectors + first;
  const auto rows = static_cast<int>(work.inputOffsets[event + 1] - first);
  const auto i = static_cast<int>(row - first);
  std::int64_t next = end - combinations(rows - i, work.n);
  for (int j = i + 1; j < rows; ++j) {
    const FourVector pair = own[i] + own[j];
    if (work.n == 2) work.store(next++, pair, i, j);
    for (int k = j + 1; work.n == 3 && k < rows; ++k) {
      if (work.k != nullptr) work.k[next] = k;
      work.store(next++, pair + own[k], i, j);
    }
  }
}

class Combine : public BatchProducer {
 public:
  void configure() override {
    std::vector<Column> columns = Triples::schema().columns();
    if (*n_ == 2) columns.pop_back();
    output_.emplace(this, configLabel(), "", schema_.emplace(configLabel(), std::move(columns)));
    output_->convoyMakesOnlyWhatIsRead = true;
  }

  void produce(EventBatch& batch) const {
    const auto [rows, offsets] = batch.read(input_);
    const std::vector<std::int64_t> made = countCombinations(batch, offsets);
    std::vector<FourVector> vectors(rows.size());
    const Work work =
        workFor(batch, offsets.data(), made.data(), vectors.data(), batch.create(*output_, made));
    for (int row = 0; row < rows.size(); ++row) makeVector(row, rows, work);
    for (int row = 0; row < rows.size(); ++row) combineFrom(row, work);
  }
  void produce(EventBatch& batch, BatchContext& gpu) const {
    const auto [rows, offsets] = gpu.read(input_);
    const std::vector<std::int64_t> made = countCombinations(batch, offsets);
    const Work work =
        workFor(batch, gpu.upload(offsets).raw(), gpu.upload(made).raw(),
                gpu.scratch<FourVector>(offsets.back()).raw(), gpu.create(*output_, made).raw());
    gpu.forEach<makeVector>(rows.size(), rows, work);
    gpu.forEach<combineFrom>(rows.size(), work);
  }

 private:
  static constexpr std::int64_t mostCombinations = 1'000'000;

  /// Returns the offsets of the output. An event with too many fails, and gets no rows.
  std::vector<std::int64_t> countCombinations(EventBatch& batch, Offsets offsets) const {
    std::vector<std::int64_t> made{0};
    for (int event = 0; event < batch.size(); ++event) {
      const std::int64_t rows = offsets[event + 1] - offsets[event];
      const std::int64_t count = combinations(std::min(rows, mostCombinations), *n_);
      made.push_back(made.back() + (count <= mostCombinations ? count : 0));
      if (count <= mostCombinations) continue;
      batch.fail(event, "its " + std::to_string(rows) + " rows of " + input_.moduleLabel() +
                            " make more than " + std::to_string(mostCombinations) +
                            " combinations, which is the limit; keep fewer with a Select");
    }
    return made;
  }

  Work workFor(const EventBatch& batch, const std::int64_t* inputOffsets,
               const std::int64_t* outputOffsets, FourVector* vectors,
               const AnyTable::View& out) const {
    const Schema& made = *output_->columnsInUse();
    const auto column = [&](const char* name) {
      return made.find(name) != nullptr ? out.data(made.column(name)) : nullptr;
    };
    const auto real = [&](const char* name) { return static_cast<double*>(column(name)); };
    const auto index = [&](const char* name) { return static_cast<std::int32_t*>(column(name)); };
    return {*n_,         batch.size(), inputOffsets, outputOffsets, vectors,    real("pt"),
            real("eta"), real("phi"),  real("mass"), index("i"),    index("j"), index("k")};
  }

  Input<Momenta> input_{this, "table", "A table with pt, eta, phi and mass"};
  Parameter<int> n_{this, "n", 2, "2 for pairs, or 3 for triples", {.atLeast = 2, .atMost = 3}};
  std::optional<Schema> schema_;
  std::optional<Output<AnyTable>> output_;
};
CONVOY_MODULE(Combine, "Makes all pairs or triples of a table's rows, with their summed momenta");

}  // namespace convoy::combine
