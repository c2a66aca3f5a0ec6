#pragma once

#include <bit>
#include <numeric>

#include <convoy/event_batch.hpp>

#include "expressions/host_kernels.hpp"
#include "expressions/program.hpp"

namespace convoy::expressions {

/// Runs a program on one batch. On a card that means to record launches.
class Evaluation {
 public:
  /// Makes `output`, if that is given, with as many rows as the program's own table has.
  Evaluation(const Program& program, BatchContext& gpu, const detail::OutputSpec* output = nullptr)
      : program_(program),
        gpu_(gpu),
        loop_(gpu.convoyLoop()),
        events_(loop_.next, loop_.end),
        inputs_(program.tables.links().size()),
        uploadedOffsets_(inputs_.size()) {
    for (std::size_t table = 0; table < inputs_.size(); ++table) readInput(static_cast<int>(table));
    offsets_ = program.ownTable ? inputs_[*program.ownTable].offsets : oneRowEach();
    if (output != nullptr) make(*output, offsets_);

    std::vector<Operand> operands;
    operands.reserve(program.operands.size());
    for (const Origin& origin : program.operands) operands.push_back(locate(origin));
    std::vector<detail::Alarm> alarms;
    alarms.reserve(program.faults.size());
    for (const std::string& cause : program.faults)
      alarms.push_back(loop_.device->alarm(cause.c_str()));
    machine_ = {onDevice(std::span(program.code)), gpu.upload(operands).raw(),
                program.ownTable ? offsetsOf(*program.ownTable) : nullptr, gpu.upload(alarms).raw(),
                onDevice(events_)};
  }

  /// Fills a column of the output.
  void store(const Expression& expression, const Column& column) {
    foldTotals(expression);
    run(RowOf::Current,
        StoreColumn{expression.code, column.type, expression.ifTooLarge, madeColumn(column.name)});
  }

  /// For a filter.
  void rejectUnless(const Expression& condition) {
    foldTotals(condition);
    run(RowOf::Event, RejectUnless{condition.code, loop_.device->maskWord()});
  }

  /// Fills the columns of the output that are copies.
  void copyRows() {
    if (const CopiedColumns columns = copiedColumns(); columns.count > 0)
      gpu_.launch<copyAllRows>(gridForRows(), machine_, columns);
  }

  /// Makes `output` of some rows of the program's own table. The totals of the expressions in
  /// `choice` have to be folded first.
  void select(const RowChoice& choice, const detail::OutputSpec& output) {
    if (isOnCpu() && choice.onlyFilters()) {
      filterOnCpu(choice.where, output);
      return;
    }
    make(output, offsets_);
    auto* counters = static_cast<detail::Counter*>(
        loop_.device->stage(nullptr, events_.size() * sizeof(detail::Counter)));
    for (std::size_t event = 0; event < events_.size(); ++event)
      loop_.scope.refs[output_->product][events_[event]].counter = counters + event;
    const std::int64_t rows = offsets_.back(), sorted = choice.sortBy != RowChoice::none ? rows : 0;
    const RowOrder order{gpu_.scratch<int>(rows).raw(), gpu_.scratch<int>(sorted).raw(),
                         gpu_.scratch<Integer>(sorted).raw()};
    gpu_.launch<selectRows>(gridForRows(), machine_, choice, order, copiedColumns(),
                            DeviceArray(counters, size()));
  }

  void foldTotals(const Expression& expression) {
    for (const Total& total : expression.totals) {
      if (isOnCpu() && total.forEach == RowOf::Event) {
        const Offsets rows = inputs_[program_.operands[total.rows].table].offsets;
        if (!foldComparison(machine_, total, rows))
          finish(machine_, FoldRows{total}, takeShortcut(total.code, rows));
      } else {
        launch(total.forEach, FoldRows{total});
        if (isOnCpu()) loop_.device->submit();  // What follows reads its results at once.
      }
    }
  }

 private:
  int size() const { return static_cast<int>(events_.size()); }

  bool isOnCpu() const { return !loop_.device->asynchronous; }

  /// For what lasts as long as the batch, which the CPU can therefore read where it lies.
  template <class T>
  const T* onDevice(std::span<const T> values) {
    return isOnCpu() ? values.data() : gpu_.upload(values).raw();
  }

  void make(const detail::OutputSpec& output, Offsets offsets) {
    output_ = &output;
    made_ = loop_.batch.makePacked(output, offsets);
  }

  void readInput(int table) {
    inputs_[table] = loop_.batch.pack(program_.tables.links()[table], detail::Place::Device);
    if (program_.tables.schema(table).notes().oneRow &&
        !std::ranges::equal(inputs_[table].offsets, oneRowEach()))
      throw Error(program_.tables.nameOf(table) +
                  " is declared to have one row in each event, but does not");
  }

  Offsets oneRowEach() {
    counting_.resize(events_.size() + 1);
    std::iota(counting_.begin(), counting_.end(), 0);
    return counting_;
  }

  const std::int64_t* offsetsOf(int table) {
    const std::int64_t*& uploaded = uploadedOffsets_[table];
    return uploaded != nullptr ? uploaded : uploaded = onDevice(inputs_[table].offsets);
  }

  static const void* columnOf(const detail::PackedTable& table, const std::string& name) {
    return AnyTable::ConstView(table.table, *table.schema).data(table.schema->column(name));
  }
  void* madeColumn(const std::string& name) const {
    return AnyTable::View(made_, *output_->made).data(output_->made->column(name));
  }

  template <class T>
  const T* uploadFromHeaders(T detail::EventHeader::* member) {
    std::vector<T> values(events_.size());
    std::ranges::transform(events_, values.begin(),
                           [&](int event) { return loop_.scope.headers[event].*member; });
    return gpu_.upload(values).raw();
  }

  Operand locate(const Origin& origin) {
    using enum Origin::Kind;
    const std::int64_t* offsets = origin.needsOffsets ? offsetsOf(origin.table) : nullptr;
    switch (origin.kind) {
      case Input:
        return {origin.column.empty() ? nullptr : columnOf(inputs_[origin.table], origin.column),
                offsets};
      case Defined: return {madeColumn(origin.column), offsets};
      case TotalOfEvent: return {gpu_.scratch<Result>(size()).raw()};
      case TotalOfRow: return {gpu_.scratch<Result>(offsets_.back()).raw()};
      case Number: return {uploadFromHeaders(&detail::EventHeader::number)};
      case Run: return {uploadFromHeaders(&detail::EventHeader::run)};
      case LuminosityBlock: return {uploadFromHeaders(&detail::EventHeader::block)};
      default: return {uploadFromHeaders(&detail::EventHeader::weight)};
    }
  }

  CopiedColumns copiedColumns() {
    const detail::PackedTable from =
        loop_.batch.pack(output_->copies->links[0], detail::Place::Device);
    std::vector<CopiedColumn> columns;
    for (const Column& column : from.schema->columns())
      columns.push_back(
          {columnOf(from, column.name), madeColumn(column.name), widthOf(column.type)});
    return {gpu_.upload(columns).raw(), static_cast<int>(columns.size())};
  }

  Grid gridForRows() const {
    const auto rows = static_cast<unsigned>(offsets_.back() / size());
    return {size(), static_cast<int>(std::clamp(std::bit_floor(rows), 32U, 256U))};
  }

  /// Without offsets, it is taken for each event.
  KnownValues takeShortcut(int code, Offsets offsets) {
    const std::int64_t rows = offsets.empty() ? size() : offsets.back();
    if (std::ssize(known_) < rows) known_ = std::span(gpu_.scratch<double>(rows).raw(), rows);
    Shortcut(machine_.operands, offsets).run(machine_.code + code, known_.first(rows));
    return {known_.first(rows), offsets};
  }

  void filterOnCpu(int condition, const detail::OutputSpec& output) {
    int* rows = gpu_.scratch<int>(offsets_.back()).raw();
    const auto kept = chooseRows(machine_, condition, takeShortcut(condition, offsets_), rows);
    make(output, kept);
    copiedColumns().copy(Block(0, 1, nullptr), 0, static_cast<int>(kept.back()), rows);
  }

  template <class Work>
  void run(RowOf each, const Work& work) {
    if (isOnCpu()) {
      const bool byRow = each == RowOf::Current && program_.ownTable;
      finish(machine_, work, takeShortcut(work.code, byRow ? offsets_ : Offsets()));
    } else {
      launch(each, work);
    }
  }

  template <class Work>
  void launch(RowOf each, const Work& work) {
    if (each == RowOf::Current && program_.ownTable) {
      gpu_.launch<onRows<Work>>(gridForRows(), machine_, work);
    } else {
      gpu_.forEach<onEvent<Work>>(size(), machine_, work);
    }
  }

  const Program& program_;
  BatchContext& gpu_;
  detail::EventLoop& loop_;
  std::span<const int> events_;
  const detail::OutputSpec* output_ = nullptr;
  std::vector<detail::PackedTable> inputs_;
  std::vector<const std::int64_t*> uploadedOffsets_;
  std::vector<std::int64_t> counting_;
  Offsets offsets_;
  detail::TableRef made_;
  Machine machine_{};
  std::span<double> known_;
};

}  // namespace convoy::expressions
