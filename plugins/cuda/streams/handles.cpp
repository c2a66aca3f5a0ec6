#include "cuda/streams/handles.hpp"

#include <shared_mutex>
#include <sys/mman.h>
#include <unordered_map>

namespace convoy::cuda {

namespace {

constexpr std::size_t handlePages = 1 << 18;

struct Records {
  UserStream stream;
  UserEvent event;
};

/// A page has either the own handles of one timeline's events, or handles with records.
struct HandlePage {
  Timeline* timeline = nullptr;
  int device = 0;
  std::vector<Records> records{};
};

class HandleSpace {
 public:
  HandleSpace()
      : start_(static_cast<std::byte*>(mmap(nullptr, handlesInPage * handlePages, PROT_READ,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
        pages_(static_cast<HandlePage**>(std::calloc(handlePages, sizeof(void*)))) {
    if (start_ == MAP_FAILED || pages_ == nullptr) throw std::bad_alloc();
  }

  std::size_t indexOf(const void* handle) const {
    return reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(start_);
  }
  HandlePage& pageOf(const void* handle) const { return *pages_[indexOf(handle) / handlesInPage]; }

  /// Needs the lock. Returns the page's first handle.
  std::byte* add(HandlePage page) {
    // The last pages stay empty, since CUDA reads a little beyond a handle that it is given.
    if (used_ + 64 == handlePages) throw Error("the process has too many CUDA streams and events");
    pages_[used_] = new HandlePage(std::move(page));
    return start_ + used_++ * handlesInPage;
  }

  std::mutex mutex;
  std::vector<void*> unused;
  std::map<std::tuple<Timeline*, int, std::size_t>, std::byte*>
      ownPages;  ///< By GPU and number too.

 private:
  std::byte* start_;
  HandlePage** pages_;
  std::size_t used_ = 0;
};

/// The records of real handles, and of events' own handles that others have used.
struct OtherRecords {
  std::shared_mutex mutex;
  std::unordered_map<const void*, Records> all;
};

Records* findRecords(const void* handle) {
  if (isMadeUp(handle)) {
    const auto& space = forever<HandleSpace>();
    if (HandlePage& page = space.pageOf(handle); page.timeline == nullptr)
      return &page.records[space.indexOf(handle) % handlesInPage];
  }
  auto& others = forever<OtherRecords>();
  const std::shared_lock lock(others.mutex);
  const auto found = others.all.find(handle);
  return found != others.all.end() ? &found->second : nullptr;
}

Records& recordsOf(const void* handle) {
  if (Records* known = findRecords(handle)) return *known;
  auto& others = forever<OtherRecords>();
  const std::scoped_lock lock(others.mutex);
  const auto [place, isNew] = others.all.try_emplace(handle);
  if (isNew) place->second.event.state.real = static_cast<cudaEvent_t>(const_cast<void*>(handle));
  return place->second;
}

}  // namespace

bool isMadeUp(const void* handle) {
  return forever<HandleSpace>().indexOf(handle) < handlesInPage * handlePages;
}

UserStream& recordOf(cudaStream_t stream) { return recordsOf(stream).stream; }
UserEvent& recordOf(cudaEvent_t event) { return recordsOf(event).event; }

UserStream* findRecord(cudaStream_t stream) {
  Records* records = findRecords(stream);
  return records != nullptr ? &records->stream : nullptr;
}

UserEvent* findRecord(cudaEvent_t event) {
  Records* records = findRecords(event);
  return records != nullptr ? &records->event : nullptr;
}

void forgetRecord(const void* handle) {
  auto& others = forever<OtherRecords>();
  const std::scoped_lock lock(others.mutex);
  others.all.erase(handle);
}

cudaStream_t OwnHandles::addPagesUpTo(std::size_t number) {
  auto& space = forever<HandleSpace>();
  const std::scoped_lock lock(space.mutex);
  while (pages_.size() <= number / handlesInPage) {
    std::byte*& page = space.ownPages[{&timeline_, device_, pages_.size()}];
    if (page == nullptr) page = space.add({&timeline_, device_});
    pages_.push_back(page);
  }
  return (*this)[number];
}

Timeline* timelineOf(cudaStream_t stream) {
  return isMadeUp(stream) ? forever<HandleSpace>().pageOf(stream).timeline : nullptr;
}

int deviceOf(cudaStream_t stream) {
  const HandlePage& page = forever<HandleSpace>().pageOf(stream);
  return page.timeline != nullptr ? page.device : recordOf(stream).device;
}

void* HandleStock::take() {
  if (unused_.empty()) {
    constexpr std::ptrdiff_t atOnce = 32;
    auto& space = forever<HandleSpace>();
    const std::scoped_lock lock(space.mutex);
    if (std::ssize(space.unused) < atOnce) {
      std::byte* first = space.add({.records = std::vector<Records>(handlesInPage)});
      for (std::size_t index = 0; index < handlesInPage; ++index)
        space.unused.push_back(first + index);
    }
    unused_.assign(space.unused.end() - atOnce, space.unused.end());
    space.unused.resize(space.unused.size() - atOnce);
  }
  void* handle = unused_.back();
  unused_.pop_back();
  return handle;
}

void HandleStock::giveBack() {
  if (unused_.empty() && retired_.empty()) return;
  auto& space = forever<HandleSpace>();
  const std::scoped_lock lock(space.mutex);
  for (std::vector<void*>* handles : {&unused_, &retired_}) {
    space.unused.insert(space.unused.end(), handles->begin(), handles->end());
    handles->clear();
  }
}

void HandleStock::giveBack(void* handle) { HandleStock().retire(handle); }

}  // namespace convoy::cuda
