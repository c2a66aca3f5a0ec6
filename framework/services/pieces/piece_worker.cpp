#include "pieces/piece_worker.hpp"

#include <fmt/format.h>
#include <sstream>

#include "loading/environment.hpp"

namespace convoy::detail {

std::string Order::toText() const {
  return fmt::format("{} {} {}{}", keysAndCode, first, formatPieces({piece}), version);
}

Order Order::fromText(const std::string& text) {
  Order order;
  std::istringstream lines(text);
  std::string piece;
  std::getline(lines >> order.keysAndCode >> order.first, piece);
  std::getline(lines, order.version, '\0');
  order.piece = parsePieces(piece).at(0);
  return order;
}

PieceWorker::OpenJob::OpenJob(JobSetup& setup) : job(setup) {
  job.open();
  job.beginShared();
}

PieceResult PieceWorker::run(const Order& order, const std::filesystem::path& folder) {
  if (!open_.value().runner.canReach(order.piece, order.first)) {
    end();
    open_.emplace(setup_);
  }
  auto& [job, inputs, runner] = *open_;
  job.setKeysAndCode(order.keysAndCode);
  inputs.takeVersionOfPart(order.piece.part, order.version);
  PieceResult result{runner.run(order.piece, order.first, order.piece.end - order.first, folder,
                                [](const Progress& /*progress*/) {})};
  for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
    const std::string& contents = result.files[file.path().filename()] = contentsOfFile(file);
    if (contents.size() != file.file_size())
      throw Error(fmt::format("cannot read {} back", file.path().string()));
  }
  return result;
}

}  // namespace convoy::detail
