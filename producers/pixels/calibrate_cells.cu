#include <convoy/pixels.hpp>
#include <convoy/producer.hpp>

namespace convoy::pixels {

CONVOY_KERNEL void checkOrder(int i, CellGains::ConstView gains, Check sorted) {
  sorted(i == 0 || gains.geometry_id[i - 1] < gains.geometry_id[i]);
}

CONVOY_KERNEL void calibrateCell(int i, Cells::ConstView in, CellGains::ConstView gains,
                                 Cells::View out, Check known) {
  Cells::Row cell = in.load(i);
  int row = 0;
  for (int end = gains.size(); end - row > 1;) {
    const int middle = (row + end) / 2;
    (gains.geometry_id[middle] <= cell.geometry_id ? row : end) = middle;
  }
  if (gains.size() > 0 && gains.geometry_id[row] != cell.geometry_id) row = 0;
  if (known(gains.size() > 0 &&
            (gains.geometry_id[row] == cell.geometry_id || gains.geometry_id[row] == 0))) {
    cell.value = gains.gain[row] * (cell.value - gains.pedestal[row]);
  }
  out.store(i, cell);
}

struct CalibrateCells : Producer {
  DeviceInput<Cells> raw{this, "cells", "Cells as they were read out"};
  DeviceInput<CellGains> gains{this, "gains", "The conditions of the event's run"};
  DeviceOutput<Cells> calibrated{this, "cells", "The cells, with gain * (value - pedestal)"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(raw);
    const auto table = gpu.read(gains);
    gpu.forEach<checkOrder>(table.size(), table,
                            gpu.check("the gains must be sorted by geometry_id, with no id twice"));
    gpu.forEach<calibrateCell>(
        in.size(), in, table, gpu.create(calibrated, in.size()),
        gpu.check("a cell's geometry_id has no gain, and no row has the id 0 to stand in"));
  }
};
CONVOY_MODULE(CalibrateCells, "Applies each detector module's gain and pedestal to its cells");

}  // namespace convoy::pixels
