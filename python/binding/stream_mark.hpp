#pragma once

#include <memory>

struct CUstream_st;

namespace convoy::python {

/// A point in a CUDA stream, for which the streams of other libraries can wait.
class StreamMark {
 public:
  virtual ~StreamMark() = default;
  /// Holds the later work of `stream` until the point is reached. The host does not wait.
  virtual void precede(CUstream_st* stream) const = 0;
  virtual bool isReached() const = 0;
  virtual int gpu() const = 0;
};

/// Marks the present end of a stream of the current GPU. A null stream gives no mark.
std::shared_ptr<const StreamMark> markStream(CUstream_st* stream);

}  // namespace convoy::python
