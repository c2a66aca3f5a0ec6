#pragma once

#include <set>

#include "io/event_keys.hpp"
#include "io/tables/branch_reader.hpp"
#include "io/tables/metadata.hpp"

namespace convoy::io {

/// All of a source but its file format.
class ColumnarSource : public BatchSource {
 public:
  struct Range {
    Stretch stretch;
    std::size_t file = 0;
    std::vector<std::uint64_t> keys;  ///< Of each event, if its number may repeat and that matters.
  };

  void configure() override;
  void beginJob() override;
  Next claim(Range& range, Claim& claim);
  void fill(const Range& range, SourceBatch& batch) const;

  std::int64_t skip(std::int64_t events) override;
  std::optional<double> progress() const override;
  std::vector<std::optional<std::int64_t>> parts() const override;
  void openPart(int part) override;
  std::optional<SampleTotals> describeSample(const SampleTotals& read) override;

 protected:
  virtual std::shared_ptr<const File> open(const std::string& path) const = 0;

 private:
  static constexpr int absent = -1;

  /// Branches are given by their places among those in use.
  struct TableInUse {
    const Output<AnyTable>* output;
    std::vector<int> branches;  ///< Of each column, or one for the length if no column is in use.
  };
  struct Scratch {
    std::vector<std::int64_t> numbers, offsets;
    std::vector<double> weights;
  };
  /// The file that is being read.
  struct Input {
    std::shared_ptr<const File> file;
    std::optional<StoredSample> sample;
    BranchReader reader;
    BranchReader identities;    ///< Of the number and the run, for the keys.
    std::int64_t position = 0;  ///< Of the next event.
    std::int64_t counted = 0;   ///< The position up to which the file is in `sample_`.
  };

  std::shared_ptr<const File> openNaming(const std::string& path) const;
  int use(const Branch& branch);
  int useForHeader(const Parameter<std::optional<std::string>>& key, const char* byDefault,
                   const BranchIndex& index);
  void useTable(const MappedTable& table, const Output<AnyTable>& output, const BranchIndex& index);
  /// Goes on to the next file that has events left, if there is one.
  bool findEvents();
  void openInput();
  void countInSample();
  void findKeys(std::int64_t count, std::vector<std::uint64_t>& keys);
  void fillHeaders(const Range& range, SourceBatch& batch, Scratch& scratch) const;
  void fillTable(const Stretch& stretch, const TableInUse& table, SourceBatch& batch,
                 Scratch& scratch) const;

  Parameter<std::vector<InputFile>> files_{this, "files", required,
                                           "The files, whose branches become this source's tables"};
  Parameter<std::optional<std::string>> table_{
      this, "table", std::nullopt, "A table type to fill as well, such as \"Particles\""};
  Parameter<std::map<std::string, std::string>> columns_{
      this, "columns", {}, "The branches for that table's columns, as in { px = \"Jet_Px\" }"};
  Parameter<std::optional<std::string>> eventColumn_{
      this, "event_column", std::nullopt,
      "The branch with the event's number; 'event' if there is one"};
  Parameter<std::optional<std::string>> runColumn_{
      this, "run_column", std::nullopt, "The branch with the run's number; 'run' if there is one"};
  Parameter<std::optional<std::string>> blockColumn_{
      this, "block_column", std::nullopt,
      "The branch with the luminosity block; 'luminosityBlock' if there is one"};
  Parameter<std::optional<std::string>> weightColumn_{
      this, "weight_column", std::nullopt, "The branch with the event's weight; \"\" for none"};
  SlotState<Scratch> scratch_{this};

  std::shared_ptr<const File> first_;  ///< The first file, to which the others have to conform.
  std::vector<MappedTable> tables_;
  std::deque<Output<AnyTable>> outputs_;
  std::vector<const Branch*> branchesInUse_;  ///< Of the first file.
  std::map<const Branch*, int> places_;       ///< The same, each with its place.
  std::set<const Branch*> inTables_;  ///< Those of them whose types all files have to share.
  int numberAt_ = absent, runAt_ = absent, blockAt_ = absent, weightAt_ = absent;
  std::vector<TableInUse> tablesInUse_;

  std::size_t file_ = 0, endFile_ = 0;
  std::optional<Input> input_;
  SampleOfFiles sample_;
  std::optional<EventKeys> keys_;
};

}  // namespace convoy::io
