#include "devices/fiber_threads.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

#include "batch/stream_recorder.hpp"
#include "devices/host_launch.hpp"

namespace convoy::detail {

namespace {

constexpr int lanes = Warp::lanesOnAGpu;

bool isSamePlace(const CallSite& a, const CallSite& b) {
  return a.line == b.line && (a.file == b.file || std::string_view(a.file) == b.file);
}

}  // namespace

FiberThreads::FiberThreads(const Launch& launch, std::uint64_t seed)
    : kernel_(*launch.kernel),
      random_(seed),
      threads_(launch.grid.threads),
      ofBlock_(threads_.size() + 1),
      ofWarps_(threads_.size() / lanes * (lanes + 1)) {
  count = launch.grid.threads;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a fiber that does not exist yet can throw
FiberThreads::~FiberThreads() {
  body_ = nullptr;
  for (int index = 0; index < count; ++index) {
    if (threads_[index].fiber && !threads_[index].fiber->hasReturned()) resume(index);
  }
}

/// A fiber serves one block after another, since making its stack takes longer than most blocks.
void FiberThreads::serve(int index) {
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
  if (setjmp(threads_[index].exit) != 0) {
    if (body_ != nullptr) error_ = std::make_exception_ptr(calledDeviceFunction(kernel_));
    return;
  }
  for (; body_ != nullptr; threads_[index].fiber->suspend()) {
    try {
      body_(context_, index);
    } catch (...) {
      error_ = std::current_exception();
    }
    threads_[index].waitsAt.reset();
  }
}

void FiberThreads::resume(int thread) {
  Thread& own = threads_[running_ = thread];
  // A thread on a GPU may have 512 KiB of local memory.
  if (!own.fiber) own.fiber.emplace(768 << 10).start([this, thread] { serve(thread); });
  std::jmp_buf* const outer = std::exchange(kernelExit(), &own.exit);
  own.fiber->resume();
  kernelExit() = outer;
}

void FiberThreads::run(void (*body)(const void*, int), const void* context) {
  body_ = body;
  context_ = context;
  for (int thread = 0; thread < count; ++thread) ready_.push_back(thread);
  while (!ready_.empty()) {
    std::shuffle(ready_.begin(), ready_.end(), random_);
    for (const int thread : ready_) {
      resume(thread);
      if (error_) std::rethrow_exception(error_);
    }
    ready_.clear();
    for (int warp = 0; warp < count / lanes; ++warp)
      release(Group::Warp, warp * lanes, lanes,
              std::span(ofWarps_).subspan(warp * std::size_t{lanes + 1}, lanes + 1));
    if (ready_.empty()) release(Group::Block, 0, count, ofBlock_);
  }
  if (std::ranges::any_of(threads_,
                          [](const Thread& thread) { return thread.waitsAt.has_value(); }))
    refuseDivergence();
}

std::span<const HostThreads::Word> FiberThreads::meet(Group group, Word word, Combine combine,
                                                      CallSite site) {
  const int thread = running_;
  threads_[thread].waitsAt = {group, combine, site};
  threads_[thread].word = word;
  threads_[thread].fiber->suspend();
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
  if (body_ == nullptr) std::longjmp(threads_[thread].exit, 1);
  if (group == Group::Block) return ofBlock_;
  return std::span(ofWarps_).subspan(thread / lanes * std::size_t{lanes + 1}, lanes + 1);
}

void FiberThreads::release(Group group, int first, int size, std::span<Word> words) {
  const std::span members = std::span(threads_).subspan(first, size);
  const std::optional<Meeting>& meeting = members[0].waitsAt;
  const auto isThere = [&](const Thread& thread) {
    return thread.waitsAt && thread.waitsAt->group == group &&
           thread.waitsAt->combine == meeting->combine &&
           isSamePlace(thread.waitsAt->site, meeting->site);
  };
  if (!meeting || !std::ranges::all_of(members, isThere)) return;
  std::ranges::transform(members, words.begin(), &Thread::word);
  if (meeting->combine != nullptr) meeting->combine(words);
  for (int thread = first; thread < first + size; ++thread) ready_.push_back(thread);
}

void FiberThreads::refuseDivergence() const {
  std::vector<std::string> states;
  std::string text;
  for (int index = 0; index < count; ++index) {
    const std::optional<Meeting>& meeting = threads_[index].waitsAt;
    const std::string state =
        meeting ? fmt::format("waits at {}:{}",
                              std::filesystem::path(meeting->site.file).filename().string(),
                              meeting->site.line)
                : "has ended";
    if (std::ranges::count(states, state) > 0) continue;
    text += fmt::format("{}thread {} {}", states.empty() ? "" : ", and ", index, state);
    states.push_back(state);
  }
  throw Error(
      fmt::format("the threads of a block of kernel {} have diverged: {}; all threads of a block "
                  "or a warp must call each of its collectives",
                  kernelName(kernel_), text));
}

}  // namespace convoy::detail
