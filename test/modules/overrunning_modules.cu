/// Modules that write past the end of a table, which only `--debug` has room for.
#include <convoy/batch.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void writeCount(int /*i*/, Mixed::View out, int row) { out.count[row] = -1; }

struct WritePastTheEnd : Producer {
  DeviceOutput<Mixed> onDevice{this, "on_device", "Three rows"};
  Output<Fits> onHost{this, "on_host", "No rows"};

  void produce(Event& event, ScopedContext& gpu) const {
    gpu.forEach<writeCount>(1, gpu.reserve(onDevice, 3), event.number() == 2 ? 3 : 2);
    const Fits::View fits = event.create(onHost, 0);
    if (event.number() == 4) fits.cov[1][2] = 0;
  }
};
CONVOY_MODULE(WritePastTheEnd,
              "Overruns a table on the device in event 2, and one on the host in event 4");

struct BatchPastTheEnd : BatchProducer {
  DeviceOutput<Mixed> output{this, "rows", "One row"};

  void produce(EventBatch& batch, BatchContext& gpu) const {
    const std::array<std::int64_t, 2> offsets{0, 1};
    gpu.forEach<writeCount>(1, gpu.create(output, offsets), batch[0].number() == 5 ? 1 : 0);
  }
};
CONVOY_MODULE(BatchPastTheEnd, "For batches of one event; overruns its table in event 5");

}  // namespace convoy::test
