/// The sources from which the benchmarks write their large input files.
#include <algorithm>
#include <fmt/format.h>
#include <numeric>

#include <convoy/batch.hpp>
#include <convoy/muon_pairs.hpp>

namespace convoy::bench {

/// Gives events of one row each.
class OneRowSource : public BatchSource {
 public:
  struct Range {};

  Next claim(Range& /*range*/, Claim& claim) {
    const std::int64_t count = std::min<std::int64_t>(claim.room(), *events_ - claimed_);
    claim.add(static_cast<int>(count));
    claimed_ += count;
    return claimed_ < *events_ ? Next::Event : Next::End;
  }

 protected:
  static std::vector<std::int64_t> offsetsOf(const EventBatch& batch) {
    std::vector<std::int64_t> offsets(batch.size() + 1);
    std::iota(offsets.begin(), offsets.end(), 0);
    return offsets;
  }

 private:
  Parameter<std::int64_t> events_{this, "events", required, "The number of events"};
  std::int64_t claimed_ = 0;
};

struct RandomPairs : OneRowSource {
  Output<MuonPairs> pairs{this, "pairs", "Two muons that fly apart"};

  void fill(const Range& /*range*/, SourceBatch& batch) const {
    const MuonPairs::View table = batch.create(pairs, offsetsOf(batch));
    for (int event = 0; event < batch.size(); ++event) {
      Random random = batch[event].random();
      const double pt = 40 + 10 * random.uniform(), pz = 40 * random.uniform();
      const double energy = std::sqrt(pt * pt + pz * pz);
      table.store(event, {energy, pt, 0, pz, 1, energy, -pt, 0, pz, random() % 16 == 0 ? 1 : -1});
    }
  }
};
CONVOY_MODULE(RandomPairs, "Gives a muon pair for each event, a sixteenth of them of like charge");

struct RandomColumns : OneRowSource {
  Parameter<int> columns{this, "columns", required,
                         "The number of columns, named c0, c1 and so on"};
  std::optional<Schema> schema;
  std::optional<Output<AnyTable>> output;

  void configure() override {
    std::vector<Column> all(*columns);
    for (int index = 0; index < *columns; ++index)
      all[index] = {fmt::format("c{}", index), ColumnType::Float};
    output.emplace(this, "values", "Uniform numbers", schema.emplace("Values", all));
  }

  void fill(const Range& /*range*/, SourceBatch& batch) const {
    const AnyTable::View table = batch.create(*output, offsetsOf(batch));
    auto* first = static_cast<float*>(table.data(0));
    for (int event = 0; event < batch.size(); ++event)
      first[event] = static_cast<float>(batch[event].random().uniform());
    for (int column = 1; column < *columns; ++column)
      std::copy_n(first, batch.size(), static_cast<float*>(table.data(column)));
  }
};
CONVOY_MODULE(RandomColumns, "Gives a row of any number of floats for each event");

}  // namespace convoy::bench
