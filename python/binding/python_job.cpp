#include "python_job.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "array_source.hpp"
#include "config_value.hpp"
#include "function_producer.hpp"
#include "histogram/plot_maker.hpp"
#include "job/job_setup.hpp"
#include "keeping_sink.hpp"
#include "report/json.hpp"

namespace convoy::python {

namespace {

nb::dict describePlot(const histogram::Plot& plot) {
  nb::dict described, series;
  for (std::size_t index = 0; index < plot.bins.series.size(); ++index) {
    std::vector<double> weights, squares;
    for (int bin = 0; bin < plot.bins.size(); ++bin) {
      const histogram::Sum sum = plot.bins.scaled(bin, index);
      weights.push_back(sum.weights);
      squares.push_back(sum.squares);
    }
    series[plot.bins.series[index].name.c_str()] = nb::make_tuple(weights, squares);
  }
  described["series"] = series;
  described["edges"] = nb::make_tuple(plot.bins.xEdges, plot.bins.yEdges);
  described["labels"] = nb::make_tuple(toBytes(plot.xLabel), toBytes(plot.yLabel));
  described["title"] = toBytes(plot.title);
  return described;
}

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
      if (maker != nullptr && !runsInPieces())
        maker->deliverTo([this, label](const histogram::Plot& plot) { plots_[label] = plot; });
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

  /// As `JobOptions::inPieces`, which is known only once the modules have been constructed.
  std::optional<std::string> sourceKey(const std::string& key) {
    const detail::Value* source = setup().config.root().find("source");
    const detail::Value* value = source != nullptr ? source->find(key) : nullptr;
    if (value == nullptr) return std::nullopt;
    const detail::Item& scalar = value->scalar;
    return value->type == detail::Value::Type::Integer ? std::to_string(scalar.integer)
           : value->type == detail::Value::Type::Real  ? fmt::format("{}", scalar.real)
                                                       : scalar.text;
  }

  bool runsInPieces() {
    const detail::Value* options = setup().config.root().find("job");
    const auto isSet = [&](const char* key) {
      const detail::Value* value = options != nullptr ? options->find(key) : nullptr;
      return value != nullptr &&
             (value->type != detail::Value::Type::Bool || value->scalar.integer != 0);
    };
    return isSet("shard") || isSet("mpi") || isSet("resume");
  }

  void run() { job_.run(); }
  void cancel() { job_.cancel(); }
  std::tuple<std::int64_t, std::optional<double>> progress() {
    const std::scoped_lock lock(progressMutex_);
    return {progress_.events, progress_.share};
  }
  nb::bytes report() const { return toBytes(detail::reportAsJson(job_.report())); }
  nb::dict plots() const {
    nb::dict all;
    for (const auto& [label, plot] : plots_) all[label.c_str()] = describePlot(plot);
    return all;
  }

 private:
  detail::JobSetup& setup() { return job_.convoySetup(); }

  detail::Plugin types_;
  std::map<std::string, histogram::Plot> plots_;
  std::mutex progressMutex_;
  Progress progress_;
  Job job_;
};

}  // namespace

void bindJob(nb::module_& module) {
  using nb::literals::operator""_a;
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
      .def("runs_in_pieces", &PythonJob::runsInPieces)
      .def("run", &PythonJob::run, nb::call_guard<nb::gil_scoped_release>())
      .def("cancel", &PythonJob::cancel)
      .def("progress", &PythonJob::progress)
      .def("report", &PythonJob::report)
      .def("plots", &PythonJob::plots);
}

}  // namespace convoy::python
