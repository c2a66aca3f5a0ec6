/// Modules that are called once for a whole batch.
#include <numeric>

#include <convoy/batch.hpp>

#include "modules/stall.hpp"
#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void stepAllWords(int i, Words::ConstView in, Words::View out, std::uint32_t addend) {
  out.word[i] = examples::step(in.word[i], addend);
}

struct BatchMultiplyAdd : BatchProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "As MultiplyAdd makes them"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};
  CardState<std::uint32_t> addendOfGpu{[this] {
    warn("a GPU's state is made");
    return std::make_unique<std::uint32_t>(*addend);
  }};

  void produce(EventBatch& /*batch*/, BatchContext& gpu) const {
    const auto [words, offsets] = gpu.read(input);
    gpu.forEach<stepAllWords>(words.size(), words, gpu.create(output, offsets),
                              gpu.state(addendOfGpu));
  }
};
CONVOY_MODULE(BatchMultiplyAdd, "MultiplyAdd for a whole batch");

struct HostBatchMultiplyAdd : BatchProducer {
  Input<Words> input{this, "words", "The words"};
  Output<Words> output{this, "words", "As MultiplyAdd makes them"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};
  Parameter<std::int64_t> failAt{this, "fail_at", -1, "An event's number"};
  Parameter<std::string> how{this, "how", "", "What else goes wrong"};
  Parameter<std::vector<std::int64_t>> wrong{this, "offsets", {}, "In place of the right ones"};

  void produce(EventBatch& batch) const {
    if (*how == "throw") throw std::logic_error("as asked");
    if (*how == "forget") return;
    const auto [words, offsets] = batch.read(input);
    const Words::View out = batch.create(output, wrong->empty() ? offsets : Offsets(*wrong));
    for (int row = 0; row < words.size(); ++row) stepAllWords(row, words, out, *addend);
    for (int event = 0; event < batch.size(); ++event) {
      if (batch[event].number() == *failAt) batch.fail(event, "as asked");
    }
  }
};
CONVOY_MODULE(HostBatchMultiplyAdd, "The same on the host");

template <class T>
CONVOY_KERNEL void addColumn(int i, const T* column, bool first, Reals::View sums) {
  sums.value[i] = (first ? 0 : sums.value[i]) + static_cast<double>(column[i]);
}

struct SumColumns : BatchProducer {
  DeviceInput<AnyTable> input{this, "table", "Any table"};
  DeviceOutput<Reals> output{this, "sums", "For each row, the sum of all its columns"};

  void produce(EventBatch& /*batch*/, BatchContext& gpu) const {
    const Columns<DeviceAnyTable> table = gpu.read(input);
    const auto sums = gpu.create(output, table.offsets);
    for (int column = 0; column < std::ssize(table.rows.schema().columns()); ++column) {
      table.rows.visit(column, [&]<class T>(const DeviceArray<const T>& values) {
        gpu.forEach<addColumn<T>>(values.size(), values, column == 0, sums);
      });
    }
  }
};
CONVOY_MODULE(SumColumns, "Reads a table of any type on the device");

CONVOY_KERNEL void copyByte(int i, const char* from, char* to) { to[i] = from[i]; }

struct OnDevice : BatchProducer {
  DeviceInput<AnyTable> input{this, "table", "Any table"};
  std::optional<DeviceOutput<AnyTable>> output;

  void configure() override { output.emplace(this, "rows", "The same table", input.schema()); }

  void produce(EventBatch& /*batch*/, BatchContext& gpu) const {
    if (output->columnsInUse() == nullptr) return;
    const auto [from, offsets] = gpu.read(input);
    const AnyTable::View to = gpu.create(*output, offsets).raw();
    for (int place = 0; const Column& column : to.schema().columns()) {
      const void* values = from.raw().data(from.schema().column(column.name));
      gpu.forEach<copyByte>(std::int64_t{to.size()} * widthOf(column.type),
                            DeviceArray(static_cast<const char*>(values), 0),
                            DeviceArray(static_cast<char*>(to.data(place++)), 0));
    }
  }
};
CONVOY_MODULE(OnDevice, "Copies a table with kernels, so that its readers run on the device");

CONVOY_KERNEL void rejectOddSize(int event, const std::int64_t* offsets, BatchDecision decision) {
  if ((offsets[event + 1] - offsets[event]) % 2 == 1) decision.reject(event);
}

struct EvenSize : BatchFilter {
  Input<Words> input{this, "words", "The words"};

  void accept(FilterBatch& batch) const {
    const Offsets offsets = batch.read(input).offsets;
    for (int event = 0; event < batch.size(); ++event)
      batch.rejectUnless(event, (offsets[event + 1] - offsets[event]) % 2 == 0);
  }
  void accept(EventBatch& batch, BatchContext& gpu, BatchDecision decision) const {
    gpu.forEach<rejectOddSize>(batch.size(), gpu.upload(gpu.read(input).offsets), decision);
  }
};
CONVOY_MODULE(EvenSize, "Passes the events with an even number of words, on either side");

/// Event n has n % 4 rows, in each of which column c holds n + c.
struct WideSource : BatchSource {
  struct Range {};

  Parameter<int> events{this, "events", required, "The number of events"};
  Parameter<int> columns{this, "columns", required,
                         "The number of columns, named c0, c1 and so on"};
  std::optional<Schema> schema;
  std::optional<Output<AnyTable>> output;
  int claimed = 0;

  void configure() override {
    std::vector<Column> all(*columns);
    for (int index = 0; index < *columns; ++index)
      all[index] = {"c" + std::to_string(index),
                    index % 2 == 0 ? ColumnType::Float : ColumnType::Int16};
    output.emplace(this, "values", "The values", schema.emplace("Wide", all));
  }
  void beginJob() override {
    const Schema* inUse = output->columnsInUse();
    warn(std::to_string(inUse != nullptr ? inUse->columns().size() : 0) + " columns are in use");
  }

  Next claim(Range& /*range*/, Claim& claim) {
    claim.add(std::min(claim.room(), *events - claimed));
    claimed += claim.size();
    return claimed < *events ? Next::Event : Next::End;
  }

  void fill(const Range& /*range*/, SourceBatch& batch) const {
    if (output->columnsInUse() == nullptr) return;
    std::vector<std::int64_t> offsets{0}, numbers;
    for (int event = 0; event < batch.size(); ++event) {
      numbers.insert(numbers.end(), batch[event].number() % 4, batch[event].number());
      offsets.push_back(std::ssize(numbers));
    }
    const AnyTable::View table = batch.create(*output, offsets);
    for (int column = 0; column < std::ssize(table.schema().columns()); ++column) {
      const int shift = schema->column(table.schema().columns()[column].name);
      table.visit(column, [&]<class T>(T* values) {
        for (const std::int64_t number : numbers) *values++ = static_cast<T>(number + shift);
      });
    }
  }
};
CONVOY_MODULE(WideSource, "Fills the columns in use of a table with any number of them");

#ifdef __CUDACC__
__global__ void stepThroughWorkspace(Words::ConstView in, std::uint32_t* workspace) {
  *workspace = examples::step(in.word[0], 1);
  stall(Block(0, 1, nullptr), 2e-3, 0);
}

__global__ void readWorkspace(const std::uint32_t* workspace, Words::View out) {
  out.word[0] = *workspace;
}

/// As libraries do, it keeps a workspace for each stream that it has seen.
struct WorkspaceForEachStream : CudaProducer {
  DeviceInput<Words> input{this, "words", "One word"};
  DeviceOutput<Words> output{this, "words", "As MultiplyAdd makes it"};
  mutable std::mutex mutex;
  mutable std::map<cudaStream_t, std::size_t> places;
  std::unique_ptr<std::uint32_t, cudaError_t (*)(void*)> workspaces{nullptr, cudaFree};

  void beginJob() override {
    std::uint32_t* memory = nullptr;
    if (cudaMalloc(&memory, 1 << 16) != cudaSuccess) throw Error("no memory");
    workspaces.reset(memory);
  }
  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto out = gpu.create(output, 1);
    cudaStream_t stream = gpu.stream();
    std::unique_lock lock(mutex);
    std::uint32_t* workspace =
        workspaces.get() + places.emplace(stream, places.size()).first->second;
    lock.unlock();
    stepThroughWorkspace<<<1, 1, 0, stream>>>(gpu.read(input).raw(), workspace);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    readWorkspace<<<1, 1, 0, stream>>>(workspace, out.raw());
  }
};
CONVOY_MODULE(WorkspaceForEachStream, "Gives wrong values if two batches share a stream");
#endif

}  // namespace convoy::test
