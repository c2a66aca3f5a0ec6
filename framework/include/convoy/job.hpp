/// Running a config from a program of your own.
#pragma once

#include <functional>

#include <convoy/producer.hpp>
#include <convoy/report.hpp>

namespace convoy {

namespace detail {

struct JobSetup;

template <class T>
struct EventValueOf {
  using Type = T;
};
template <convoy::Table T>
struct EventValueOf<T> {
  using Type = std::vector<typename T::Row>;
};

/// These declare a port on a module, and return what to do with it for each event.
using Feeder = std::function<std::function<void(Event&, std::size_t)>(Module&)>;
using Watcher = std::function<std::function<void(const Event&)>(Module&)>;

}  // namespace detail

/// One event's product: a vector of rows for a table, and the product itself for any other.
template <class T>
using EventValue = typename detail::EventValueOf<T>::Type;

/// A product of each event for which it was made, in input order.
template <class T>
struct Kept : std::vector<EventValue<T>> {
  std::vector<std::int64_t> numbers;  ///< Of those events.
};

/// A config that can be run, as often as wanted. A job never ends the process, installs no signal
/// handler and prints nothing. Several may run at once. Only `cancel` is safe while one is running.
///
/// If a callback throws, the job stops, keeps no output, and `run` throws that exception.
class Job {
 public:
  struct Header {
    std::int64_t number = 0;
    std::int64_t run = 0;
    double weight = 1;
    std::int64_t luminosityBlock = 0;
  };
  enum class Level : std::uint8_t { Info, Warning };

  /// `config` is TOML, and may use the modules that are compiled into the calling program. These
  /// throw `ConfigError` if it cannot be read; its meaning is checked later.
  explicit Job(const std::string& config) : Job(config, "job.toml", detail::thisPlugin()) {}
  static Job fromFile(const std::string& path) {
    return {std::nullopt, path, detail::thisPlugin()};
  }
  Job(Job&& other) noexcept;
  ~Job();

  /// As `--set` does, such as `set("job.batch=7")`.
  void set(const std::string& assignment);

  /// Makes `source.NAME` from memory, a value an event. Feeding replaces the config's source.
  template <class T>
  void feed(const std::string& name, std::vector<EventValue<T>> events) {
    const std::size_t count = events.size();
    const auto values = std::make_shared<const std::vector<EventValue<T>>>(std::move(events));
    addFeeder(count, [=](Module& source) {
      return [values, output = std::make_shared<Output<T>>(&source, name, "From memory")](
                 Event& event, std::size_t index) {
        const EventValue<T>& value = (*values)[index];
        if constexpr (Table<T>) {
          const typename T::View table = event.create(*output, std::ssize(value));
          for (int row = 0; row < table.size(); ++row) table.store(row, value[row]);
        } else {
          event.put(*output, value);
        }
      };
    });
  }
  /// Feeds the events' numbers, runs, weights and blocks. Otherwise they count from 0, in run 0.
  void feedHeaders(std::vector<Header> headers);

  /// Calls `callback(event, value)` for each event that has the product, in input order and on one
  /// of the job's threads. `product` is as in a config, and `value` is what `Event::read` gives.
  template <class T, class Callback>
  void watch(const std::string& product, Callback callback) {
    addWatcher("product", product, [callback = std::move(callback)](Module& sink) {
      return [callback, input = std::make_shared<Input<T>>(&sink, "product", "For the program")](
                 const Event& event) mutable { callback(event, event.read(*input)); };
    });
  }
  /// Calls `callback` in the same way for each event that the filter of that label passes.
  void watchFilter(const std::string& label, const std::function<void(const Event&)>& callback);

  /// Keeps a product in memory. The result is filled by `run`, and lives as long as the job.
  template <class T>
  const Kept<T>& keep(const std::string& product) {
    const auto kept = std::make_shared<Kept<T>>();
    beforeEachRun([kept] { *kept = {}; });
    watch<T>(product, [kept](const Event& event, const auto& value) {
      kept->numbers.push_back(event.number());
      if constexpr (Table<T>) {
        kept->emplace_back(value.size());
        for (int row = 0; row < value.size(); ++row) kept->back()[row] = value.load(row);
      } else {
        kept->push_back(value);
      }
    });
    return *kept;
  }

  /// Gets what `convoy run` prints while it runs, from any thread but one message at a time.
  void onMessage(std::function<void(Level, const std::string&)> callback);
  /// Is called about 20 times a second, on the thread that calls `run`.
  void onProgress(std::function<void(const Progress&)> callback);

  /// Throws a `ConfigError` with all the mistakes, if there are any. It writes no file.
  void check();
  /// Runs the job from its start. Throws `ConfigError` for a mistake in the config, and `Error` if
  /// the job fails; then no output has been replaced.
  void run();
  /// Makes the running job, or else the next, read no more and end with partial outputs. Any thread
  /// and a signal handler may call this.
  void cancel() noexcept;

  // These are of the last run.
  const Report& report() const;
  const std::vector<std::string>& warnings() const;

  detail::JobSetup& convoySetup() { return *setup_; }

 protected:
  /// Without a `text`, the config is read from `file`.
  Job(const std::optional<std::string>& text, const std::string& file, const detail::Plugin& own);

 private:
  void addFeeder(std::size_t events, detail::Feeder feeder);
  void addWatcher(const std::string& key, const std::string& value, detail::Watcher watcher);
  void beforeEachRun(std::function<void()> action);

  std::unique_ptr<detail::JobSetup> setup_;
};

}  // namespace convoy
