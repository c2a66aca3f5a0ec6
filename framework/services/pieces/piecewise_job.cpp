#include "pieces/piecewise_job.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iterator>
#include <random>
#include <sstream>
#include <thread>
#include <utility>

#include "base/clock.hpp"
#include "coverage/digest.hpp"
#include "coverage/job_digest.hpp"
#include "pieces/manifest.hpp"
#include "pieces/piece_worker.hpp"
#include "pieces/store.hpp"
#include "report/json.hpp"
#include "report/totals.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

const Instance& ownerOf(const JobRunner& job, const Files::Output& output) {
  const std::vector<const Instance*> modules = job.modules();
  return **std::ranges::find(modules, output.owner, &Instance::label);
}

std::optional<fs::path> firstFile(std::span<const Files::Output> outputs) {
  const auto found = std::ranges::find(outputs, false, &Files::Output::direct);
  return found != outputs.end() ? std::optional(found->name) : std::nullopt;
}

class PiecewiseJob {
 public:
  explicit PiecewiseJob(JobRunner& job)
      : job_(job),
        options_(job.options()),
        callbacks_(job.setup().callbacks),
        cluster_(*options_.mpi ? job.setup().cluster.get() : nullptr),
        leader_(cluster_ == nullptr || cluster_->rank() == 0),
        store_(storeFolder(), *options_.resume),
        inputs_(job.plannedInputs()) {
    // Only the job that holds the store uses these names.
    job_.files().fixTemporaryNames(Digest().add(store_.folder().filename().string()).hex());
  }

  Report run() {
    job_.setup().executor ? job_.beginSource() : job_.beginShared();
    if (leader_) plan();
    try {
      return withFinalNames(job_.files(), [this] { return runAndJoin(); });
    } catch (...) {
      job_.files().discard();
      if (!*options_.resume && cluster_ == nullptr) store_.remove();
      throw;
    }
  }

 private:
  bool cancelled() const { return callbacks_.cancelled; }

  /// Whether the store has no file to lie beside, and no other process has to find it.
  bool isTemporary() const {
    return !firstFile(job_.files().outputs()) && !*options_.resume && cluster_ == nullptr;
  }

  /// Beside the first output and named after it, so that jobs meet there only if their outputs do.
  fs::path storeFolder() const {
    if (isTemporary())
      return fs::temp_directory_path() / fmt::format("convoy-{:08x}{:08x}.pieces",
                                                     std::random_device()(),
                                                     std::random_device()());
    const fs::path name = firstFile(job_.files().moduleOutputs())
                              .value_or(firstFile(job_.files().outputs())
                                            .value_or(fs::path(*options_.outputDir) / "convoy"));
    const std::string file = name.filename();
    return name.parent_path() / withEnding(*options_.resume ? file : "." + file, ".pieces");
  }

  void checkErrors(std::int64_t failed) const {
    if (failed > *options_.maxErrors) throw Error(options_.describeTooManyErrors());
  }

  void plan() {
    // A job that was begun without slices has to go on without them.
    const bool slices =
        !*options_.resume || store_.storedFormat().value_or(formatWithSlices) >= formatWithSlices;
    inputs_.noteVersions();
    pieces_ = cutInput(job_.source(), options_, slices);
    if (pieces_.empty()) {
      if (options_.shard.given())
        job_.log(Level::Warning,
                 "this shard has no events: the input has fewer pieces, such as files, than "
                 "there are shards");
      pieces_.push_back({0, 0, 0});  // Its job writes the empty outputs.
    }
    const std::string manifest = job_.manifest(slices ? formatWithSlices : formatWithoutSlices) +
                                 inputs_.format() + formatPieces(pieces_);
    store_.claim(manifest);
    if (job_.files().replacesPrivateFile() || isTemporary()) store_.makePrivate();
    job_.files().create();
    forgetCommitsOfOtherCode();
    store_.setJob(manifest, code_);
    for (const Piece& piece : pieces_) {
      const PieceStore::State state = store_.stateOf(piece);
      for (const PieceStore::Commit& commit : state.commits) addPiece(earlier_, commit.report);
      if (state.complete) continue;
      missing_.push_back(piece);
      starts_.push_back(state.next);
    }
    if (earlier_.read > 0)
      job_.log(Level::Info,
               fmt::format("resuming: {} events are done, and {} of {} pieces are left",
                           earlier_.read, missing_.size(), pieces_.size()));
  }

  /// Releases before 0.4 kept no digest of the code.
  void forgetCommitsOfOtherCode() {
    const std::string stored = store_.storedCode();
    const auto hasCommits = [this](const Piece& piece) {
      return !store_.stateOf(piece).commits.empty();
    };
    if (stored == code_ || std::ranges::none_of(pieces_, hasCommits)) return;
    job_.log(
        Level::Warning,
        fmt::format("{}, so its pieces are run again",
                    stored.empty()
                        ? "an earlier release began this job, and may have computed otherwise"
                        : "the code of a module or of Convoy has changed since this job began"));
    store_.removeCommits();
  }

  Report runAndJoin() {
    if (job_.setup().executor) {
      const int processes = handOut();
      return join(cancelled(), std::max(processes, 1));
    }
    if (cluster_ != nullptr) shareWork();
    for (std::int64_t turn = 0; !cancelled(); ++turn) {
      ticket_ = cluster_ != nullptr ? cluster_->nextTicket() : turn;
      if (ticket_ >= std::ssize(missing_)) break;
      runPiece(missing_[ticket_], starts_[ticket_]);
    }
    job_.endShared();
    const bool stopped = cluster_ != nullptr ? cluster_->end(cancelled()) : cancelled();
    if (!leader_) return {};
    if (cluster_ != nullptr && !stopped) awaitCommits();
    return join(stopped || cancelled(), cluster_ != nullptr ? cluster_->size() : 1);
  }

  /// The other ranks never read the store, which their machines may show as it was a while ago.
  void shareWork() {
    std::istringstream text(cluster_->begin(fmt::format(
        "{}\n{}\n{}", inputs_.shareVersions(), fmt::join(starts_, " "), formatPieces(missing_))));
    const auto upTo = [&](char end) {
      std::string part;
      std::getline(text, part, end);
      return part;
    };
    inputs_.takeVersions(upTo('\n'));
    std::istringstream starts(upTo('\n'));
    starts_.assign(std::istream_iterator<std::int64_t>(starts), {});
    missing_ = parsePieces(upTo('\0'));
  }

  /// NFS may take a minute to show what another machine has renamed.
  void awaitCommits() const {
    const double deadline = now() + options_.timeout->value_or(120);
    for (const Piece& piece : missing_) {
      while (!store_.stateOf(piece).complete && now() < deadline && !cancelled()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        store_.refresh();
      }
    }
  }

  /// The events of the next commit. Where the source cannot seek, a piece is a whole file, and a
  /// job that may be resumed makes commits that grow, so that a kill costs a fifth at
  /// most.
  std::int64_t sizeOfCommit(const Piece& piece, std::int64_t next) const {
    constexpr std::int64_t least = 1000;
    const std::int64_t most = options_.pieceEvents->value_or(
        piece.end == Piece::untilItEnds ? std::max(least, next / 4) : piece.end);
    return *options_.resume ? std::min(most, piece.end - next) : piece.end - next;
  }

  void runPiece(const Piece& piece, std::int64_t next) {
    const auto progress = [this](const Progress& made) { showProgress(made.events); };
    for (bool last = false; !last && !cancelled();) {
      const fs::path draft = store_.draft();
      const std::int64_t events = sizeOfCommit(piece, next);
      const Report report = runner_.run(piece, next, events, draft, progress);
      last = next + report.read == piece.end || (!report.partial && report.read < events);
      if (report.read > 0 || last) store_.commit(draft, piece, next, report, last);
      next += report.read;
      count(report);
    }
  }

  /// Has the executor run the pieces. Returns the number of processes that have.
  int handOut() {
    Handout handout{.job = job_};
    for (std::size_t index = 0; index < missing_.size(); ++index) {
      handout.orders.push_back(Order{missing_[index], starts_[index],
                                     inputs_.versionOfPart(missing_[index].part),
                                     job_.keysAndCode()}
                                   .toText());
    }
    handout.commit = [this](std::size_t order, const PieceResult& result) {
      store_.commit(store_.draftOf(result.files), missing_.at(order), starts_[order], result.report,
                    true);
      ++ticket_;
      count(result.report);
      showProgress(0);
    };
    return job_.setup().executor(handout);
  }

  void count(const Report& commit) {
    events_ += commit.read;
    failed_ += std::ssize(commit.skipped);
    checkErrors(std::ssize(earlier_.skipped) + failed_);
  }

  void showProgress(std::int64_t uncommitted) {
    if (!leader_) return;
    callbacks_.progress({events_ + uncommitted, now() - start_,
                         static_cast<double>(ticket_) / static_cast<double>(missing_.size())});
  }

  Report join(bool stopped, int ranks) {
    Report total;
    std::vector<fs::path> folders;
    std::vector<NamedCoverage> covered;
    bool complete = true;
    for (auto piece = pieces_.begin(); complete && piece != pieces_.end(); ++piece) {
      const PieceStore::State state = store_.stateOf(*piece);
      for (const PieceStore::Commit& commit : state.commits) {
        addPiece(total, commit.report);
        folders.push_back(commit.folder);
        covered.push_back({inputs_.describePart(piece->part), coverageOf(commit.report)});
      }
      complete = state.complete;
    }
    if (!complete && !stopped)
      throw Error(
          fmt::format("pieces are missing from {}; all ranks must see the same output folder",
                      store_.folder().string()));
    checkErrors(std::ssize(total.skipped));
    if (complete) inputs_.checkAll();
    total.partial = !complete;
    total.ranks = ranks;
    const bool publish = complete || (!*options_.resume && !folders.empty());
    Coverage whole = convoy::join(covered, job_.inputFacts().joining(Joining::Pieces));
    if (!complete && job_.inputFacts().sumW) whole.sample.reset();
    setCoverage(total, whole);
    if (publish) mergeOutputs(folders, whole, complete);
    if (publish && job_.setup().joinPieces) job_.setup().joinPieces(folders, whole);
    total.seconds = now() - start_ + earlier_.seconds / total.ranks;
    if (publish && *options_.report) writeReport(total, job_.files().outputs()[0].temporary);
    if (publish) total.outputs = job_.files().publish(!complete);
    if (complete || !*options_.resume) store_.remove();
    return total;
  }

  void mergeOutputs(const std::vector<fs::path>& folders, const Coverage& whole,
                    bool complete) const {
    const std::span outputs = job_.files().moduleOutputs();
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (outputs[index].sharesWith) continue;
      std::vector<std::string> inputs;
      inputs.reserve(folders.size());
      for (const fs::path& folder : folders) inputs.push_back(folder / std::to_string(index));
      const Instance& owner = ownerOf(job_, outputs[index]);
      const auto warn = [&](const std::string& message) {
        job_.warn(owner.label + ": " + message);
      };
      const CoveredMerge request{{inputs, outputs[index].temporary, true, warn, *options_.force},
                                 &whole};
      owner.type->merge(request);
      if (complete && !request.storesCoverage && !outputs[index].direct())
        writeCoverageBeside(outputs[index].name, request.output, whole);
    }
  }

  JobRunner& job_;
  const JobOptions& options_;
  Callbacks& callbacks_;
  Cluster* cluster_;
  const bool leader_;
  const double start_ = now();
  /// It is taken before any module has run, and has changed what a script can see.
  const std::string code_ = *options_.resume && leader_ ? digestAllCode(job_.pipeline()) : "";
  PieceStore store_;
  PlannedInputs inputs_;
  PieceRunner runner_{job_, inputs_};

  std::vector<Piece> pieces_;  ///< Known to the leader.
  std::vector<Piece> missing_;
  std::vector<std::int64_t> starts_;  ///< For each of those, the first event that no commit has.
  Report earlier_;                    ///< Of the commits that were there at the start.
  std::int64_t ticket_ = 0;           ///< About how many of those are done.
  std::int64_t events_ = 0;
  std::int64_t failed_ = 0;
};

}  // namespace

void checkPiecewise(JobRunner& job) {
  const char* ways = job.setup().executor ? "an executor" : "shard, mpi or resume";
  job.files().requireRegularInputs(fmt::format("a job with {}", ways));
  const auto refuse = [&](const char* what) {
    throw ConfigError(fmt::format("{} cannot be used with {}", what, ways));
  };
  if (job.setup().executor && *job.options().mpi) refuse("mpi");
  if (*job.options().trace) refuse("trace");
  if (job.options().slice.given()) refuse("slice");
  if (!job.setup().watchers.empty()) refuse("a job that keeps or watches products");
  for (const Files::Output& output : job.files().moduleOutputs()) {
    const Instance& owner = ownerOf(job, output);
    if (owner.type->merge != nullptr) continue;
    throw ConfigError(fmt::format(
        "{} has no merge function for its files, which a job with {} needs", owner.title(), ways));
  }
}

Report runInPieces(JobRunner& job) { return PiecewiseJob(job).run(); }

}  // namespace convoy::detail
