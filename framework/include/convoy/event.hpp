#pragma once

#include <new>

#include <convoy/detail/scope.hpp>
#include <convoy/ports.hpp>
#include <convoy/random.hpp>

namespace convoy {

namespace detail {
struct Access;
struct EventLoop;
template <class>
inline constexpr bool never = false;

/// Each library has its own flag, which is set while it loads if its code calls `Event::random`.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): constant once it has loaded
[[gnu::visibility("hidden")]] inline bool libraryDrawsRandom = false;
/// Sets the flag, and remembers it: a library that only helps a plugin has no module to point at
/// it.
bool noteThatLibraryDrawsRandom(bool& flag) noexcept;
template <class>
[[gnu::visibility("hidden")]] inline const bool notesRandom =
    noteThatLibraryDrawsRandom(libraryDrawsRandom);
}  // namespace detail

/// A module's access to one event on the host. It, and all that it returns, is valid until the
/// module's function ends.
class Event {
 public:
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  /// The input's own number for the event, or else its position in the input.
  std::int64_t number() const { return header().number; }
  std::int64_t run() const { return header().run; }
  /// It is 0 if the input has none.
  std::int64_t luminosityBlock() const { return header().block; }
  double weight() const { return scope_->weights[index_]; }
  /// See `SourceEvent::distinguish`.
  std::uint64_t convoyKey() const { return header().key; }

  /// Whether the event has the product of an optional input, or that of one place in a list.
  bool has(const detail::InputSpec& input, int index = 0) const {
    return refOf(input.links[index]).data != nullptr;
  }

  /// A `ConstView` of a table, or a reference to any other product.
  template <class T>
  decltype(auto) read(const Input<T>& input) const {
    const detail::TableRef ref = refOf(input.links[0]);
    if constexpr (Table<T>) {
      return T::template convoyView<typename T::ConstView>(ref);
    } else if constexpr (std::is_same_v<T, AnyTable>) {
      return AnyTable::ConstView(ref, input.schema());
    } else {
      if (ref.data == nullptr) detail::refuseAbsent(input);
      return *std::launder(detail::Scope::objectAt<const T>(ref));
    }
  }
  AnyTable::ConstView read(const TableInputs& inputs, int index) const {
    return {refOf(inputs.links[index]), inputs.schema(index)};
  }
  template <class T>
  void read(const DeviceInput<T>& /*input*/) const {
    static_assert(detail::never<T>,
                  "a device product is read through the context: write gpu.read(input), or declare "
                  "an Input to get a copy on the host");
  }

  /// Makes a table of `rows` uninitialised rows.
  template <Table T>
  typename T::View create(const Output<T>& output, std::int64_t rows) {
    return T::template convoyView<typename T::View>(
        scope_->makeTable(output, index_, rows, T::convoyWidths().bytes()));
  }
  AnyTable::View create(const Output<AnyTable>& output, std::int64_t rows) {
    if (output.made == nullptr) detail::refuseUnread(output);
    return {scope_->makeTable(output, index_, rows, output.made->rowBytes()), *output.made};
  }

  /// Makes a value-initialised product that is not a table, to be filled in place.
  template <detail::Object T>
  T& create(const Output<T>& output) {
    return *scope_->makeObject<T>(output, index_, [](void* room) { return new (room) T(); });
  }
  /// Makes a product that is not a table from a value.
  template <class T>
  void put(const Output<T>& output, std::type_identity_t<T> value) {
    static_assert(detail::Object<T>, "a table is made with create");
    scope_->makeObject<T>(output, index_,
                          [&](void* room) { return new (room) T(std::move(value)); });
  }

  template <class T>
  T& state(const SlotState<T>& state) const {
    return *static_cast<T*>(scope_->state(state.index_));
  }

  /// The sequence that belongs to the job's seed, the module's label and this event. It is a
  /// template only so that the job can tell which plugins use it.
  template <class Unused = void>
  Random random() const {
    static_cast<void>(&detail::notesRandom<Unused>);
    return convoyRandom();
  }
  Random convoyRandom() const {
    if (std::atomic<bool>* drew = scope_->drewRandom; drew != nullptr && !*drew) *drew = true;
    const Random byNumber = Random(scope_->seed).fork(run()).fork(number());
    return header().key != 0 ? byNumber.fork(header().key) : byNumber;
  }

 private:
  friend struct detail::Access;
  friend struct detail::EventLoop;
  friend class SourceEvent;
  friend class ScopedContext;

  Event(detail::Scope& scope, int index) : scope_(&scope), index_(index) {}
  detail::EventHeader& header() const { return scope_->header(index_); }
  detail::TableRef refOf(const detail::Link& link) const {
    return scope_->inputs[link.index]->of(index_);
  }

  detail::Scope* scope_;
  int index_;
};

/// The event as a source sees it, which alone may say what event it is.
class SourceEvent : public Event {
 public:
  void setNumber(std::int64_t number) { header().number = number; }
  void setRun(std::int64_t run) { header().run = run; }
  void setLuminosityBlock(std::int64_t block) { header().block = block; }
  void setWeight(double weight) { scope_->weights[index_] = weight; }
  /// Events of one run and number get different random numbers only if their keys differ. A key
  /// must not depend on which events the job reads: the event's place in its file is a good one.
  void distinguish(std::uint64_t key) { header().key = key; }

 private:
  friend struct detail::EventLoop;
  SourceEvent(detail::Scope& scope, int index) : Event(scope, index) {}
};

}  // namespace convoy
