/// Producers that wait, as coroutines, without holding a thread.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include <convoy/detail/scope.hpp>

namespace convoy {

namespace detail {

struct Access;

template <class Result>
struct Fetched;

/// Where an outside worker and a suspended producer meet.
class Rendezvous {
 public:
  /// Returns false if the answer is already here. Otherwise holds `scope` until it is.
  bool await(Scope& scope);
  /// Runs `store` and wakes the producer, unless an answer was given before.
  template <class Store>
  void answer(const Store& store) {
    if (claimed_.exchange(true)) return;
    try {
      store();
    } catch (...) {
      error = std::current_exception();
    }
    wake();
  }

  std::exception_ptr error;

 private:
  void wake();

  std::atomic<bool> claimed_ = false;
  std::atomic<int> arrivals_ = 0;
  Scope* scope_ = nullptr;
};

}  // namespace detail

template <class T>
class Pending;

/// What `produce` returns if it uses `co_await`. The batch goes on when all of its events can.
class [[nodiscard]] Task {
 public:
  struct promise_type {
    detail::Scope* scope = nullptr;
    std::exception_ptr error;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_always final_suspend() const noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    // Only these two can be awaited: anything else would resume the producer behind the
    // scheduler's back.
    template <class Result>
    detail::Fetched<Result> await_transform(detail::Fetched<Result> fetched) const {
      return fetched;
    }
    template <class T>
    auto await_transform(Pending<T>& pending) const {
      return pending.awaiter(*scope);
    }
  };
  using Handle = std::coroutine_handle<promise_type>;

  /// Stands for a call that has ended already.
  static Task convoyEnded() { return Task(nullptr); }

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

 private:
  friend struct detail::Access;
  explicit Task(Handle handle) : handle_(handle) {}
  Handle handle_;
};

/// A value that another thread or a server will supply:
///
///     convoy::Pending<float> score;
///     client.request(features, [reply = score.reply()](float value) { reply.set(value); });
///     const float result = co_await score;
template <class T>
class Pending {
  struct State : detail::Rendezvous {
    std::optional<T> value;
  };

 public:
  /// The answering end, for any thread. The first answer counts. If the last copy is destroyed with
  /// none given, the `co_await` throws.
  class Reply {
   public:
    void set(T value) const {
      state_->answer([&] { state_->value.emplace(std::move(value)); });
    }
    void fail(const std::exception_ptr& error) const {
      state_->answer([&] { state_->error = error; });
    }

   private:
    friend class Pending;
    explicit Reply(const std::shared_ptr<State>& state)
        : state_(state.get(), [state](State*) {
            state->answer([] { throw Error("an awaited reply was dropped without an answer"); });
          }) {}
    std::shared_ptr<State> state_;
  };

  Pending() = default;
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  /// Call this once, before the one `co_await`.
  Reply reply() {
    if (std::exchange(replied_, true))
      throw Error("reply() was called twice; copy the first reply");
    return Reply(state_);
  }

 private:
  friend struct Task::promise_type;

  struct Awaiter {
    State* state;
    detail::Scope* scope;

    bool await_ready() const noexcept { return false; }
    bool await_suspend(std::coroutine_handle<> /*producer*/) const { return state->await(*scope); }
    T await_resume() const {
      if (!state->value) std::rethrow_exception(state->error);
      return std::move(*state->value);
    }
  };

  Awaiter awaiter(detail::Scope& scope) {
    if (!replied_) throw Error("a Pending was awaited before its reply() was handed to anyone");
    if (std::exchange(awaited_, true)) throw Error("a Pending was awaited twice");
    return {state_.get(), &scope};
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
  bool replied_ = false;
  bool awaited_ = false;
};

}  // namespace convoy
