#include "python_job.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "array_source.hpp"
#include "config_value.hpp"
#include "function_producer.hpp"
#include "handout.hpp"
#include "histogram/plot_maker.hpp"
#include "job/job_setup.hpp"
#include "keeping_sink.hpp"
#include "plots.hpp"
#include "report/json.hpp"
#include "report/totals.hpp"

namespace convoy::python {

namespace {

/// A `Job` with the module types that lead to Python. _core.pyi says what each function does.
class PythonJob {
 public:
  explicit PythonJob(nb::handle config) : job_(Job("")) {
    setup().config = nb::isinstance<nb::dict>(config)
                         ? detail::Config::of(configValue(config, "config"))
                         : detail::Config::read(toText(config));
    setup().own = &types_;
    setup().prepare = [this](const std::string& label, Module& module) {
      auto* maker = dynamic_cast<histogram::PlotMaker*>(&module);
      if (maker == nullptr) return;
      hasPlots_ = true;
      maker->deliverTo([this, label](const histogram::Plot& plot) { plots_[label] = plot; });
    };
    setup().pieceEnded = [this](const std::filesystem::path& folder) {
      storeInPiece(std::exchange(plots_, {}), folder);
    };
    setup().joinPieces = [this](auto folders, const Coverage& whole) {
      plots_ = joinPieces(folders, whole);
      if (plots_.empty() && hasPlots_)
        setup().callbacks.log(
            Job::Level::Warning,
            "the command has run some of the pieces, so the histograms are only in their files");
    };
    job_.onProgress([this](const Progress& progress) {
      const std::scoped_lock lock(progressMutex_);
      progress_ = progress;
    });
  }
  PythonJob(const PythonJob&) = delete;
  PythonJob& operator=(const PythonJob&) = delete;

  void put(const nb::list& keys, nb::handle value) {
    std::vector<std::string> path;
    for (const nb::handle key : keys) path.push_back(toText(key));
    setup().config.put(path, configValue(value, "arguments"));
  }
  void set(nb::handle assignment) { job_.set(toText(assignment)); }
  void addPlugin(nb::handle path) { setup().config.addPlugin(toText(path)); }
  void addProducer(nb::handle producer) {
    types_.modules.push_back(functionProducerType(producer));
  }
  void addSource(nb::handle feed) { types_.modules.push_back(arraySourceType(feed)); }
  void addSink(nb::object deliver, bool onGpu) {
    types_.modules.push_back(keepingSinkType(std::move(deliver), onGpu));
  }
  void onMessage(nb::object callback) {
    job_.onMessage(
        [shared = share(std::move(callback))](Job::Level level, const std::string& text) {
          inPython([&] { (*shared)(level == Job::Level::Warning, toBytes(text)); });
        });
  }

  std::optional<std::string> sourceKey(const std::string& key) {
    const detail::Value* source = setup().config.root().find("source");
    const detail::Value* value = source != nullptr ? source->find(key) : nullptr;
    if (value == nullptr) return std::nullopt;
    const detail::Item& scalar = value->scalar;
    return value->type == detail::Value::Type::Integer ? std::to_string(scalar.integer)
           : value->type == detail::Value::Type::Real  ? fmt::format("{}", scalar.real)
                                                       : scalar.text;
  }

  /// The options themselves are known only once the modules have been constructed.
  bool hasOption(const std::string& key) {
    const detail::Value* options = setup().config.root().find("job");
    const detail::Value* value = options != nullptr ? options->find(key) : nullptr;
    return value != nullptr &&
           (value->type != detail::Value::Type::Bool || value->scalar.integer != 0);
  }

  void setExecutor(nb::object callback) {
    setup().executor = [shared = share(std::move(callback))](const detail::Handout& handout) {
      return inPython([&] { return nb::cast<int>((*shared)(describeHandout(handout))); });
    };
  }
  void beginPieces(int rank, int workers) {
    setup().neighbourhood = {rank, workers, detail::Workers::available()};
    setup().givesConfigWarnings = false;
    worker_ = std::make_unique<detail::PieceWorker>(setup());
  }
  nb::tuple runPiece(nb::handle order, const std::filesystem::path& folder) {
    const auto parsed = detail::Order::fromText(toText(order));
    return describeResult([&] {
      const nb::gil_scoped_release released;
      return worker_->run(parsed, folder);
    }());
  }
  void endPieces(bool hasFailed) {
    const auto ending = std::move(worker_);
    if (!hasFailed) ending->end();
  }

  void run() { job_.run(); }
  void cancel() { job_.cancel(); }
  std::tuple<std::int64_t, std::optional<double>> progress() {
    const std::scoped_lock lock(progressMutex_);
    return {progress_.events, progress_.share};
  }
  nb::bytes report() const { return toBytes(detail::reportAsJson(job_.report())); }
  nb::dict plots() const { return describePlots(plots_); }

 private:
  detail::JobSetup& setup() { return job_.convoySetup(); }

  detail::Plugin types_;
  Plots plots_;
  bool hasPlots_ = false;
  std::mutex progressMutex_;
  Progress progress_;
  Job job_;
  std::unique_ptr<detail::PieceWorker> worker_;
};

nb::bytes joinReports(const nb::list& texts, bool force) {
  std::vector<std::pair<std::string, Report>> reports;
  for (const nb::handle text : texts) {
    const std::string name = fmt::format("result {}", reports.size());
    reports.emplace_back(name, detail::parseReport(toText(text), "the report of " + name));
  }
  return toBytes(detail::reportAsJson(
      detail::joinReports(reports, force ? Joining::Forced : Joining::Results)));
}

}  // namespace

void bindJob(nb::module_& module) {
  using nb::literals::operator""_a;
  using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<PythonJob>(module, "Job")
      .def(nb::init<nb::handle>(), "config"_a)
      .def("put", &PythonJob::put, "keys"_a, "value"_a)
      .def("set", &PythonJob::set, "assignment"_a)
      .def("add_plugin", &PythonJob::addPlugin, "path"_a)
      .def("add_producer", &PythonJob::addProducer, "producer"_a)
      .def("add_source", &PythonJob::addSource, "feed"_a)
      .def("add_sink", &PythonJob::addSink, "deliver"_a, "on_gpu"_a)
      .def("on_message", &PythonJob::onMessage, "callback"_a)
      .def("source_key", &PythonJob::sourceKey, "key"_a)
      .def("has_option", &PythonJob::hasOption, "key"_a)
      .def("set_executor", &PythonJob::setExecutor, "callback"_a)
      .def("begin_pieces", &PythonJob::beginPieces, "rank"_a, "workers"_a, WithoutGil())
      .def("run_piece", &PythonJob::runPiece, "order"_a, "folder"_a)
      .def("end_pieces", &PythonJob::endPieces, "has_failed"_a, WithoutGil())
      .def("run", &PythonJob::run, WithoutGil())
      .def("cancel", &PythonJob::cancel)
      .def("progress", &PythonJob::progress)
      .def("report", &PythonJob::report)
      .def("plots", &PythonJob::plots);
  module.def("join_reports", joinReports, "reports"_a, "force"_a);
  module.def("join_plots", joinPlots, "stored"_a, "force"_a);
}

}  // namespace convoy::python
