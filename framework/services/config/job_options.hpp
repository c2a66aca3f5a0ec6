#pragma once

#include <convoy/parameter.hpp>

namespace convoy::detail {

/// The keys of `[job]`. The command line offers each as a flag, with dashes for underscores.
struct JobOptions : Declarations {
  static constexpr int maxBatch = 1 << 16;

  enum class DeviceChoice : std::uint8_t { Auto, Cuda, Cpu, Simulated };
  enum class OnError : std::uint8_t { Stop, Skip };

  /// A word or a number, which `parse` turns into a number; nothing for "auto".
  class Amount : public ParameterSpec {
   public:
    using Parser = std::int64_t (*)(const std::string&);
    Amount(Declarations* owner, std::string name, std::string description, Parser parse);
    const std::optional<std::int64_t>& operator*() const { return value_; }

   private:
    void assign(const Items& items) override;
    Parser parse_;
    std::optional<std::int64_t> value_;
  };
  struct Share {
    int index = 0, count = 1;
  };
  /// A key of the form I/N.
  class ShareKey : public ParameterSpec {
   public:
    ShareKey(Declarations* owner, std::string name, std::string description);
    bool given() const { return share_.has_value(); }
    Share value() const { return share_.value_or(Share{}); }

   private:
    void assign(const Items& items) override;
    std::optional<Share> share_;
  };

  /// Whether the input is run in pieces.
  bool inPieces() const { return shard.given() || *mpi || *resume; }

  /// Throws `ConfigError` if `part` is set, and is not among that many.
  void checkPart(std::size_t parts) const;
  std::string describeTooManyErrors() const;

  static std::int64_t parseBatch(const std::string& text);
  static std::int64_t parseBytes(const std::string& text);

  Choice<DeviceChoice> device{this,
                              "device",
                              {{"auto", DeviceChoice::Auto},
                               {"cuda", DeviceChoice::Cuda},
                               {"cpu", DeviceChoice::Cpu},
                               {"simulated", DeviceChoice::Simulated}},
                              "Where kernels run: auto, cuda, cpu or simulated"};
  Parameter<std::vector<int>> devices{
      this, "devices", {}, "The GPUs to use, by number; all if empty", {.atLeast = 0}};
  Parameter<std::optional<int>> threads{this,
                                        "threads",
                                        std::nullopt,
                                        "Worker threads; one for each core if not set",
                                        {.atLeast = 1, .atMost = 1024}};
  Amount batch{this, "batch", "Events in a batch, or auto", parseBatch};
  Parameter<std::int64_t> skipEvents{
      this, "skip_events", 0, "Events to pass over at the start of the input", {.atLeast = 0}};
  Parameter<std::optional<std::int64_t>> maxEvents{
      this, "max_events", std::nullopt, "The most events to run", {.atLeast = 0}};
  Parameter<std::string> outputDir{this, "output_dir", "",
                                   "The folder for outputs; the working folder if not set"};
  Parameter<std::vector<std::string>> plugins{
      this,
      "plugins",
      {},
      "Libraries, folders of them, or .cu, .cpp and .py files; their code is run"};
  Parameter<std::int64_t> seed{this, "seed", 0, "Seeds the modules' random numbers"};
  Parameter<bool> uniqueNumbers{
      this, "unique_numbers", false,
      "Run and number tell all events apart, so random numbers need not depend on the file"};
  Choice<OnError> onError{this,
                          "on_error",
                          {{"stop", OnError::Stop}, {"skip", OnError::Skip}},
                          "When an event fails: stop the job, or skip the event"};
  Parameter<int> maxErrors{
      this, "max_errors", 100, "The most events that may be skipped", {.atLeast = 0}};
  Amount memoryBudget{this, "memory_budget",
                      "Memory for products on each device, pinned included, such as 4GiB, or auto",
                      parseBytes};
  Parameter<std::optional<double>> timeout{
      this, "timeout", std::nullopt, "Seconds after which a module counts as stuck", {.above = 0}};
  Parameter<std::optional<int>> part{
      this,
      "part",
      std::nullopt,
      "Read only this part of the input, such as a file, counted from 0",
      {.atLeast = 0}};
  ShareKey slice{this, "slice",
                 "I/N: read only slice I of N of that part, if it is a plain text file"};
  ShareKey shard{this, "shard", "I/N: run share I, counted from 0, of N shares of the input"};
  Parameter<bool> mpi{this, "mpi", false, "Share the input among the ranks that mpirun started"};
  Parameter<bool> resume{this, "resume", false,
                         "Commit the output in pieces, and run only those that are missing"};
  Parameter<std::optional<std::int64_t>> pieceEvents{
      this,
      "piece_events",
      std::nullopt,
      "Events in a piece, for shard, mpi and resume; chosen from the input if not set",
      {.atLeast = 1}};
  Parameter<bool> force{this, "force", false,
                        "Join files even if they do not seem to belong together"};
  Parameter<bool> debug{
      this, "debug", false,
      "Run one event and one launch at a time, in separate, poisoned allocations"};
  Parameter<bool> quiet{this, "quiet", false, "Print only warnings and errors"};
  Parameter<std::optional<OutputFile>> report{this, "report", std::nullopt,
                                              "Write the job's summary to this JSON file"};
  Parameter<std::optional<OutputFile>> trace{this, "trace", std::nullopt,
                                             "Write a timeline for Perfetto to this JSON file"};
};

}  // namespace convoy::detail
