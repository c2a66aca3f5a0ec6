#pragma once

#include <future>

#include "io/sum_w_key.hpp"
#include "io/tables/open_file.hpp"
#include "io/tables/source_keys.hpp"

namespace convoy::io {

/// All of a source but its file format.
class TableSource : public BatchSource, public CoveringSource {
 public:
  using Range = std::vector<OpenFile::Claimed>;

  void configure() override;
  void beginJob() override;
  Next claim(Range& range, Claim& claim);
  void fill(const Range& range, SourceBatch& batch) const;
  void identify(const Range& range, SourceBatch& batch) const;

  int leastBatch() const override { return leastBatch_; }
  std::int64_t skip(std::int64_t events) override;
  std::optional<double> progress() const override;
  std::vector<std::optional<std::int64_t>> parts() const override;
  void openPart(int part) override;
  Coverage cover(const SampleTotals& read) override;

 protected:
  enum class Writers : std::uint8_t { OnlyConvoy, AnyProgram };
  /// It owns all that it uses, since it may run on another thread until this source is gone.
  using Opener = std::function<std::shared_ptr<const File>(const Address&)>;

  explicit TableSource(Writers writers)
      : branchKeys_(writers == Writers::AnyProgram ? std::make_unique<BranchKeys>(this) : nullptr) {
    missing_.takesNumbersAsText = true;
  }

  /// Called once the keys are set.
  virtual Opener opener() const = 0;

 private:
  struct Scratch {
    std::vector<double> weights;
    std::vector<std::int64_t> offsets;
  };
  /// A segment's share of a batch.
  struct Share {
    const OpenFile::Claimed* claimed;
    std::int64_t from;  ///< In the file.
    int at, count;      ///< In the batch.
  };

  std::shared_ptr<const File> open(std::size_t file) const;
  static FileRecord recordOf(const File& file) {
    return withErrorsAfter("cannot read " + file.name, [&] { return FileRecord(file); });
  }
  /// Opens all files, remote ones several at a time, and shows each to `look` in their order.
  void forEachFile(const std::function<void(const File&, const FileRecord&)>& look) const;
  void makeCatalog();
  void selectHeader(Header header, const char* byDefault);
  void selectWeights(const WeightChoice& weights);
  void noteIdentity(const Coverage& coverage);
  /// Throws `Error` if a file has a number, a run or a block that the first one lacks.
  void requireNoFurtherIdentity(const File& file, const Coverage& coverage) const;
  void surveyFiles();
  std::optional<std::string> weightColumn() const {
    return branchKeys_ != nullptr ? *branchKeys_->weight : std::nullopt;
  }
  bool namesHeader(Header header) const {
    return branchKeys_ != nullptr && *branchKeys_->of(header);
  }

  /// Goes on to the next file that has events left. Unless it `waits`, it returns `Next::Later`
  /// while a remote one is being opened.
  Next findEvents(bool waits);
  void openAhead();

  static std::vector<Share> sharesOf(const Range& range, const SourceBatch& batch);

  Parameter<std::vector<Address>> files_{
      this, "files", required, "The files or URLs, whose tables become this source's products"};
  std::unique_ptr<BranchKeys> branchKeys_;
  SumWKey sumW_{this};
  TablesKey tables_{this};
  Parameter<std::map<std::string, std::string>> missing_{
      this,
      "missing",
      {},
      "The value of a branch in the files that lack it, as in { \"HLT_*\" = false }"};
  SlotState<Scratch> scratch_{this};

  Opener opener_;
  std::shared_ptr<const File> first_;
  std::optional<Catalog> catalog_;
  std::deque<Output<AnyTable>> outputs_;  ///< For each table of the catalog.
  Selection selection_;                   ///< From `beginJob` on, its only header is the weight.
  Selection identity_;                    ///< The other headers.
  std::vector<const Output<AnyTable>*> outputsInUse_;  ///< For each table of the selection.
  mutable std::atomic<bool> usesIdentity_ = false;
  std::optional<OpenFile::Job> job_;
  Ledger ledger_;

  std::size_t file_ = 0, endFile_ = 0;
  std::unique_ptr<OpenFile> input_;
  std::deque<std::future<std::unique_ptr<OpenFile>>> opening_;  ///< The files after that, in order.
  int leastBatch_ = 1;
};

}  // namespace convoy::io
