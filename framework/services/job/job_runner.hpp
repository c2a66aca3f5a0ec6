#pragma once

#include "conditions/job_conditions.hpp"
#include "config/pipeline.hpp"
#include "job/job_setup.hpp"
#include "pieces/manifest.hpp"
#include "pieces/planned_inputs.hpp"
#include "scheduler/scheduler.hpp"

namespace convoy::detail {

/// What a `Job` is while it runs: the checked config with its modules, the GPUs, the workers and
/// the plan. This is where the services meet the core.
///
/// A job is one piece or several. Its sinks are begun and ended for each piece, and its other
/// modules once, before the first piece and after the last.
class JobRunner {
 public:
  /// One run of the scheduler over a piece of the input.
  struct PieceRun {
    InputRange range;
    std::string flags;  ///< Those that make a replay read the same piece.
    std::function<void(const Progress&)> progress;
    bool beginsInput = true;
  };

  /// Constructs and configures the modules. Throws `ConfigError`.
  explicit JobRunner(JobSetup& setup);

  const JobOptions& options() const { return pipeline_.options(); }
  /// The source first, and each module after those that it reads.
  std::vector<const Instance*> modules() const { return pipeline_.instances(false); }
  Files& files() { return pipeline_.files(); }
  JobSetup& setup() { return setup_; }
  void log(Level level, const std::string& message) const { pipeline_.log(level, message); }
  const InputFacts& inputFacts() { return pipeline_.inputFacts(); }
  bool drawsRandom() const { return pipeline_.drawsRandom(); }
  void warn(const std::string& message) const { pipeline_.warn(message); }
  /// The checks that remain for a job that is not run.
  void check() const;
  /// The plan in Graphviz's DOT language.
  std::string graph() const;

  /// Opens the GPUs that the config asks for, and says which.
  PooledDevices openDevices() const;
  /// Joins the other ranks, opens the GPUs and makes the plan. The rest needs this.
  void open();
  /// Runs a job of one piece, whose sinks write the job's own outputs. If it throws, none has been
  /// replaced.
  Report runWhole();

  // For a job of several pieces.
  Source& source() const { return pipeline_.source(); }
  std::string manifest(int format) { return manifestOf(pipeline_, format); }
  const Pipeline& pipeline() const { return pipeline_; }
  PlannedInputs plannedInputs() { return PlannedInputs(pipeline_); }
  /// See `digestKeysAndCode`. It is taken before any module has run, and a worker is given it.
  std::uint64_t keysAndCode() const { return keysAndCode_; }
  void setKeysAndCode(std::uint64_t digest) { keysAndCode_ = digest; }
  /// Enough to plan the pieces. The job need not be open.
  void beginSource();
  void beginShared() const { callHooks(Hook::Begin, Among::Others); }
  /// It gets sinks of its own, whose outputs go to `folder`, with numbers for names.
  Report runPiece(const PieceRun& piece, const std::filesystem::path& folder);
  void endShared() const { callHooks(Hook::End, Among::Others); }

 private:
  enum class Among : std::uint8_t { Sinks, Others };
  enum class Hook : std::uint8_t { Begin, End };

  std::optional<Neighbourhood> neighbourhood() const;
  void callHooks(Hook hook, Among among) const;
  void callHook(const Instance& instance, Hook hook) const;
  void openChosenPart() const;
  /// Begins the sinks, runs the scheduler over the piece, and ends the sinks.
  Report runSinks(const PieceRun& run, const Files& outputs);
  /// Tells the sinks and the report what the events that were `read` stand for.
  void cover(const SampleTotals& read, bool beginsInput, Report& report);
  void stuck(const std::string& message);

  JobSetup& setup_;
  std::unique_ptr<Files> pieceFiles_;  // Outlives the modules, which close their files first.
  Pipeline pipeline_;
  std::uint64_t keysAndCode_ = 0;
  std::optional<Plan> plan_;
  std::optional<Workers> workers_;
  std::optional<JobState> state_;
  std::optional<JobConditions> conditions_;
  std::optional<BatchSizer> sizer_;
};

}  // namespace convoy::detail
