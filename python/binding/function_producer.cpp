#include "function_producer.hpp"

#include <deque>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <numeric>

#include "coverage/job_digest.hpp"
#include "exporter.hpp"
#include "function_input.hpp"
#include "function_output.hpp"
#include "function_parameter.hpp"
#include "waiting.hpp"

namespace convoy::python {

namespace {

/// Calls a Python function once for each batch, and for one batch at a time.
///
/// On a GPU, the function's library works on a stream of its own choice. DLPack has that stream
/// wait for the batch's stream when it takes a column, and the batch's stream wait for it when the
/// results are taken. The host waits for neither.
class FunctionProducer : public Module, public detail::ScriptedCode {
 public:
  /// It needs the GIL.
  FunctionProducer(SharedObject declared, detail::Place place)
      : declared_(std::move(declared)),
        place_(place),
        output_(declared_->attr("columns")),
        rowsOf_(nb::cast<std::string>(declared_->attr("rows"))),
        extends_(nb::cast<bool>(declared_->attr("extends"))),
        takesEvents_(nb::cast<bool>(declared_->attr("takes_events"))) {
    for (const auto [name, columns] : nb::cast<nb::dict>(declared_->attr("inputs"))) {
      inputs_.emplace_back(this, nb::cast<std::string>(name),
                           nb::cast<std::optional<std::vector<std::string>>>(columns), place);
    }
    for (const nb::handle parameter : declared_->attr("parameters"))
      parameters_.emplace_back(this, parameter);
  }

  void configure() override {
    const auto own = std::ranges::find(inputs_, rowsOf_, &FunctionInput::name);
    const detail::Link* rows = own != inputs_.end() ? own->links.data() : nullptr;
    output_.declare(this, configLabel(), place_,
                    rowsOf_ == "event" || (rows != nullptr && rows->schema->notes().oneRow),
                    extends_ ? rows : nullptr);
    for (FunctionInput& input : inputs_) input.selectColumns();
    call_ = inPython([this] {
      nb::list values;
      for (const FunctionParameter& parameter : parameters_) values.append(parameter.values());
      return share(declared_->attr("bind")(values));
    });
  }

  std::string fingerprint(bool withData) const override {
    return inPython(
        [&] { return nb::cast<std::string>(declared_->attr("fingerprint")(withData)); });
  }

  void produce(detail::EventLoop& loop) const {
    Exporter exporter(loop);
    Arguments arguments = prepare(exporter);
    // The function may write to its input, so the columns that it passes on are copied first.
    detail::TableRef table;
    if (extends_) table = output_.begin(arguments.offsets, loop.batch, exporter.gpu());
    CUstream_st* const stream = exporter.takeStream();

    // The lock comes before the GIL, since the function may let go of the GIL at any time.
    const std::unique_lock lock = [this] {
      const Waiting waiting(*this);
      return std::unique_lock(calling_);
    }();
    if (loop.stop) throw Error("the job has failed meanwhile");
    // The function may be about to overwrite the array that it returned last.
    if (!copies_.empty()) copies_.back().done->precede(stream);
    const std::optional<int> gpu = exporter.markReady(stream);
    std::vector<ForeignArray> results = inPython([&] {
      while (!copies_.empty() && copies_.front().done->isReached()) copies_.pop_front();
      const auto [arrays, offsets] = nb::cast<std::pair<nb::object, nb::object>>(
          (*call_)(std::exchange(arguments.tables, {}), std::exchange(arguments.events, {}),
                   gpu ? std::optional(reinterpret_cast<std::intptr_t>(stream)) : std::nullopt));
      if (!offsets.is_none()) arguments.offsets = nb::cast<std::vector<std::int64_t>>(offsets);
      return output_.check(arrays, arguments.offsets.back(), gpu);
    });
    if (!extends_) table = output_.begin(arguments.offsets, loop.batch, exporter.gpu());
    output_.fill(table, results, exporter.gpu());
    if (!gpu) {
      exporter.takeStream();  // The simulated device has to finish with the results.
      return;
    }
    // The batch keeps its own memory for long enough. Holding a view would take that from the pool.
    std::erase_if(results, [&](const ForeignArray& array) {
      return array.size() == 0 || exporter.shows(array.data());
    });
    copies_.push_back({markStream(stream), std::move(results)});
  }

 private:
  struct Arguments {
    std::vector<TableView> tables{};
    std::optional<TableView> events{};
    std::vector<std::int64_t> offsets;  ///< Of the output, unless the function gives its own.
  };
  /// Results that a GPU has yet to copy. Their library would reuse their memory if they were gone.
  struct PendingCopy {
    std::shared_ptr<const StreamMark> done;
    std::vector<ForeignArray> results;
  };

  Arguments prepare(Exporter& exporter) const {
    Arguments arguments{.offsets = std::vector<std::int64_t>(exporter.batch().size() + 1)};
    std::iota(arguments.offsets.begin(), arguments.offsets.end(), 0);
    for (const FunctionInput& input : inputs_) {
      auto [table, offsets] = exporter.table(input);
      input.joinArrays(table);
      arguments.tables.push_back(std::move(table));
      if (input.name == rowsOf_) arguments.offsets.assign(offsets.begin(), offsets.end());
    }
    if (takesEvents_ || inputs_.empty()) arguments.events = exporter.events();
    return arguments;
  }

  SharedObject declared_, call_;
  detail::Place place_;
  std::deque<FunctionInput> inputs_;
  std::deque<FunctionParameter> parameters_;
  FunctionOutput output_;
  std::string rowsOf_;  ///< The name of an input, or "event" or "any".
  bool extends_;        ///< Whether the output has the columns of that input too.
  bool takesEvents_;
  mutable std::mutex calling_;
  mutable std::deque<PendingCopy> copies_;
};

}  // namespace

detail::ModuleType functionProducerType(nb::handle producer) {
  const bool onDevice = nb::cast<bool>(producer.attr("on_gpu"));
  const detail::Place place = onDevice ? detail::Place::Device : detail::Place::Host;
  const auto texts = std::make_shared<const std::pair<std::string, std::string>>(
      nb::cast<std::string>(producer.attr("name")),
      nb::cast<std::string>(producer.attr("description")));
  return {
      .name = texts->first.c_str(),
      .description = texts->second.c_str(),
      .calling = detail::Calling::WholeBatch,
      .side = onDevice ? detail::Side::Device : detail::Side::Host,
      .hasCudaCode = true,
      .mayDrawRandom = &detail::libraryDrawsRandom,
      .scripted = true,
      // This function keeps the two texts for as long as the type lives.
      .make =
          [texts, place, declared = share(nb::borrow(producer))] {
            return inPython([&] { return std::make_unique<FunctionProducer>(declared, place); });
          },
      .call =
          [](Module& module, detail::EventLoop& loop) {
            static_cast<const FunctionProducer&>(module).produce(loop);
          }};
}

}  // namespace convoy::python
