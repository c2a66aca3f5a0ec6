#include "pieces/piecewise_job.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <thread>
#include <utility>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "pieces/manifest.hpp"
#include "pieces/store.hpp"
#include "report/json.hpp"
#include "run/workers.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

const Instance& ownerOf(const Pipeline& pipeline, const Files::Output& output) {
  return **std::ranges::find(pipeline.modules(), output.owner, &Instance::label);
}

std::optional<fs::path> firstFile(std::span<const Files::Output> outputs) {
  const auto found = std::ranges::find(outputs, false, &Files::Output::direct);
  return found != outputs.end() ? std::optional(found->name) : std::nullopt;
}

class PiecewiseJob {
 public:
  PiecewiseJob(Pipeline& pipeline, const Cards& cards, const Control& control, Cluster* cluster)
      : pipeline_(pipeline),
        options_(pipeline.options()),
        cards_(cards),
        control_(control),
        cluster_(cluster),
        leader_(cluster == nullptr || cluster->rank() == 0),
        store_(storeFolder()) {}

  Report run() {
    checkPiecewise(pipeline_);
    callHook(pipeline_, *pipeline_.modules()[0], Hook::Begin);
    if (leader_) plan();
    try {
      return runAndJoin();
    } catch (...) {
      pipeline_.files().discard();
      if (!*options_.resume && cluster_ == nullptr) store_.remove();
      throw Error(pipeline_.files().withFinalNames(currentError()));
    }
  }

 private:
  Log log() const {
    return [this](Level level, const std::string& message) { pipeline_.log(level, message); };
  }
  int signal() const { return control_.signal != nullptr ? control_.signal->load() : 0; }

  /// Beside the first output and named after it, so that jobs meet there only if their outputs do.
  fs::path storeFolder() const {
    const fs::path name = firstFile(pipeline_.files().moduleOutputs())
                              .value_or(firstFile(pipeline_.files().outputs())
                                            .value_or(fs::path(*options_.outputDir) / "convoy"));
    const std::string file = name.filename();
    return name.parent_path() / (*options_.resume ? file + ".pieces" : "." + file + ".pieces");
  }

  void checkErrors(std::int64_t failed) const {
    if (const auto excess = options_.tooManyErrors(failed)) throw Error(*excess);
  }

  void plan() {
    pieces_ = cutInput(pipeline_.source().parts(), options_);
    if (pieces_.empty()) {
      if (options_.shard.given())
        pipeline_.log(Level::Warning,
                      "this shard has no events: the input has fewer pieces, such as files, than "
                      "there are shards");
      pieces_.push_back({0, 0, 0});  // Its job writes the empty outputs.
    }
    store_.claim(manifestOf(pipeline_) + formatPieces(pieces_), *options_.resume, log());
    pipeline_.files().create();
    for (const Piece& piece : pieces_) {
      const PieceStore::State state = store_.stateOf(piece);
      for (const PieceStore::Commit& commit : state.commits) earlier_.add(commit.report);
      if (!state.complete) missing_.push_back(piece);
    }
    if (earlier_.read > 0)
      pipeline_.log(Level::Info,
                    fmt::format("resuming: {} events are done, and {} of {} pieces are left",
                                earlier_.read, missing_.size(), pieces_.size()));
  }

  Report runAndJoin() {
    if (cluster_ != nullptr) missing_ = parsePieces(cluster_->begin(formatPieces(missing_)));
    for (std::int64_t turn = 0; signal() == 0; ++turn) {
      ticket_ = cluster_ != nullptr ? cluster_->nextTicket() : turn;
      if (ticket_ >= std::ssize(missing_)) break;
      runPiece(missing_[ticket_]);
    }
    callHook(pipeline_, *pipeline_.modules()[0], Hook::End);
    if (cluster_ != nullptr) cluster_->end();
    return leader_ ? join() : Report{};
  }

  /// The events of the next commit. Where the source cannot seek, a piece is a whole file, and a
  /// job that may be resumed commits it in stretches that grow, so that a kill costs a fifth at
  /// most.
  std::int64_t stretch(const Piece& piece, std::int64_t next) const {
    constexpr std::int64_t least = 1000;
    const std::int64_t most = options_.pieceEvents->value_or(
        piece.end == Piece::untilItEnds ? std::max(least, next / 4) : piece.end);
    return *options_.resume ? std::min(most, piece.end - next) : piece.end - next;
  }

  void runPiece(const Piece& piece) {
    if (std::exchange(part_, piece.part) != piece.part) {
      pipeline_.source().openPart(piece.part);
      position_ = 0;
    }
    bool last = false;
    for (std::int64_t next = store_.stateOf(piece).next; !last && signal() == 0; next = position_) {
      const fs::path draft = store_.draft();
      const std::int64_t events = stretch(piece, next);
      const Report report = runStretch(next, events, draft);
      position_ = next + report.read;
      last = position_ == piece.end || (report.signal == 0 && report.read < events);
      if (report.read > 0 || last) store_.commit(draft, piece.part, next, report, last);
      events_ += report.read;
      failed_ += std::ssize(report.skipped);
      checkErrors(std::ssize(earlier_.skipped) + failed_);
    }
  }

  Report runStretch(std::int64_t first, std::int64_t events, const fs::path& draft) {
    Config config = pipeline_.config();
    for (const char* key : {"part", "max_events", "report"}) config.remove("job", key);
    config.set(fmt::format("job.skip_events={}", first));
    if (first + events != Piece::untilItEnds) config.set(fmt::format("job.max_events={}", events));
    if (cluster_ != nullptr && !*options_.threads) {
      const int share =
          static_cast<int>(std::thread::hardware_concurrency()) / cluster_->localSize();
      config.set(fmt::format("job.threads={}", std::clamp(share, 1, Workers::available())));
    }
    Pipeline pipeline(std::move(config), log(), {.whole = &pipeline_, .pieceFolder = draft});
    Control control = control_;
    control.sourcePosition = position_;
    control.command += fmt::format(" --part {}", part_);
    control.progress = [this](const Progress& progress) {
      if (!control_.progress || !leader_) return;
      control_.progress({events_ + progress.events, now() - start_,
                         static_cast<double>(ticket_) / static_cast<double>(missing_.size())});
    };
    try {
      return runJob(pipeline, cards_, control);
    } catch (const Error& error) {
      throw Error(fmt::format("in part {} of the input: {}", part_, error.what()));
    }
  }

  Report join() {
    Report total;
    std::vector<fs::path> folders;
    bool complete = true;
    for (auto piece = pieces_.begin(); complete && piece != pieces_.end(); ++piece) {
      const PieceStore::State state = store_.stateOf(*piece);
      for (const PieceStore::Commit& commit : state.commits) {
        total.add(commit.report);
        folders.push_back(commit.folder);
      }
      complete = state.complete;
    }
    if (!complete && signal() == 0)
      throw Error(
          fmt::format("pieces are missing from {}; all ranks must see the same output folder",
                      store_.folder().string()));
    checkErrors(std::ssize(total.skipped));
    total.signal = complete ? 0 : signal();
    total.ranks = cluster_ != nullptr ? cluster_->size() : 1;
    const bool publish = complete || (!*options_.resume && !folders.empty());
    if (publish) mergeOutputs(folders);
    total.seconds = now() - start_ + earlier_.seconds / total.ranks;
    if (publish && *options_.report) writeReport(total, (*options_.report)->path);
    if (publish) total.outputs = pipeline_.files().publish(!complete);
    if (complete || !*options_.resume) store_.remove();
    return total;
  }

  void mergeOutputs(const std::vector<fs::path>& folders) const {
    const std::span outputs = pipeline_.files().moduleOutputs();
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      std::vector<std::string> inputs;
      inputs.reserve(folders.size());
      for (const fs::path& folder : folders) inputs.push_back(folder / std::to_string(index));
      ownerOf(pipeline_, outputs[index]).type->merge(inputs, outputs[index].temporary);
    }
  }

  Pipeline& pipeline_;
  const JobOptions& options_;
  const Cards& cards_;
  const Control& control_;
  Cluster* cluster_;
  const bool leader_;
  const double start_ = now();
  PieceStore store_;

  std::vector<Piece> pieces_;  ///< Known to the leader.
  std::vector<Piece> missing_;
  Report earlier_;  ///< Of the commits that were there at the start.
  std::int64_t ticket_ = 0;
  int part_ = -1;  ///< Where the source stands.
  std::int64_t position_ = 0;
  std::int64_t events_ = 0;
  std::int64_t failed_ = 0;
};

}  // namespace

void checkPiecewise(Pipeline& pipeline) {
  pipeline.files().requireRegularInputs("a job with shard, mpi or resume");
  if (*pipeline.options().trace)
    throw ConfigError("trace cannot be used with shard, mpi or resume");
  for (const Files::Output& output : pipeline.files().moduleOutputs()) {
    const Instance& owner = ownerOf(pipeline, output);
    if (owner.type->merge != nullptr) continue;
    throw ConfigError(fmt::format(
        "{} has no merge function for its files, which shard, mpi and resume need", owner.title()));
  }
}

Report runInPieces(Pipeline& pipeline, const Cards& cards, const Control& control,
                   Cluster* cluster) {
  return PiecewiseJob(pipeline, cards, control, cluster).run();
}

}  // namespace convoy::detail
