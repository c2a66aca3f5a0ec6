#include "batch/failure_log.hpp"

#include "base/text.hpp"
#include "batch/stream_recorder.hpp"

namespace convoy::detail {

void FailureLog::clear() {
  failedEvents.clear();
  batchError_.reset();
  halted_ = false;
}

void FailureLog::record(Failure failure) {
  const std::scoped_lock lock(mutex_);
  if (failure.kind == Failure::Kind::Event) {
    failedEvents.push_back(std::move(failure));
  } else if (!batchError_ || failure.kind > batchError_->kind) {
    batchError_ = std::move(failure);
    halted_ = true;
  }
}

void FailureLog::recordException(int node, int event, bool skippable) {
  using Kind = Failure::Kind;
  try {
    throw;
  } catch (const OutOfMemory& error) {
    record({Kind::OutOfMemory, node, event, error.what()});
  } catch (const DeviceFault& error) {
    record({Kind::Device, node, event, error.what()});
  } catch (const EnqueueError& error) {
    record({Kind::Job, error.node, Failure::unknownEvent, error.what()});
  } catch (...) {
    record({skippable ? Kind::Event : Kind::Job, node, event, currentError()});
  }
}

std::optional<Failure> FailureLog::batchError() const {
  const std::scoped_lock lock(mutex_);
  return batchError_;
}

}  // namespace convoy::detail
