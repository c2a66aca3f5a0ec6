/// A job for tests, with events from memory and products kept in memory. It knows no test library.
#pragma once

#include <functional>

#include <convoy/producer.hpp>

namespace convoy {

namespace detail {

struct TestRig;

template <class T>
struct TestValueOf {
  using Type = T;
};
template <convoy::Table T>
struct TestValueOf<T> {
  using Type = std::vector<typename T::Row>;
};

/// These declare a port on a module, and return what to do with it for each event.
using Feeder = std::function<std::function<void(Event&, std::size_t)>(Module&)>;
using Keeper = std::function<std::function<void(const Event&)>(Module&)>;

std::optional<std::string> whyNoGpu();
bool gpuRequired();

}  // namespace detail

/// One event's product: a vector of rows for a table, and the product itself for any other.
template <class T>
using TestValue = typename detail::TestValueOf<T>::Type;

/// A product of each event for which it was made, in input order.
template <class T>
struct Kept : std::vector<TestValue<T>> {
  std::vector<std::int64_t> numbers;  ///< Of those events.
};

class TestJob {
 public:
  struct Header {
    std::int64_t number = 0;
    std::int64_t run = 0;
    double weight = 1;
  };

  /// `config` is TOML, and may use the modules that are compiled into the test program.
  TestJob(const std::string& device, const std::string& config)
      : TestJob(device, config, false, detail::thisPlugin()) {}
  static TestJob fromFile(const std::string& device, const std::string& path) {
    return {device, path, true, detail::thisPlugin()};
  }
  TestJob(TestJob&& other) noexcept;
  ~TestJob();

  /// As `--set` does, such as `set("job.batch=7")`.
  void set(const std::string& assignment);

  /// Makes `source.NAME` from memory, a value an event. Feeding replaces the config's source.
  template <class T>
  void feed(const std::string& name, std::vector<TestValue<T>> events) {
    const std::size_t count = events.size();
    const auto values = std::make_shared<const std::vector<TestValue<T>>>(std::move(events));
    addFeeder(count, [=](Module& source) {
      return [values, output = std::make_shared<Output<T>>(&source, name, "From the test")](
                 Event& event, std::size_t index) {
        const TestValue<T>& value = (*values)[index];
        if constexpr (Table<T>) {
          const typename T::View table = event.create(*output, std::ssize(value));
          for (int row = 0; row < table.size(); ++row) table.store(row, value[row]);
        } else {
          event.put(*output, value);
        }
      };
    });
  }
  /// Feeds the events' numbers, runs and weights. Otherwise they count from 0, in run 0.
  void feedHeaders(std::vector<Header> headers);

  /// `product` is as in a config. The result is filled by `run`, and lives as long as the job.
  template <class T>
  const Kept<T>& keep(const std::string& product) {
    const auto kept = std::make_shared<Kept<T>>();
    addKeeper(product, [kept](Module& sink) {
      *kept = {};
      return [kept, input = std::make_shared<Input<T>>(&sink, "product", "For the test")](
                 const Event& event) {
        kept->numbers.push_back(event.number());
        if constexpr (Table<T>) {
          const typename T::ConstView table = event.read(*input);
          kept->emplace_back(table.size());
          for (int row = 0; row < table.size(); ++row) kept->back()[row] = table.load(row);
        } else {
          kept->push_back(event.read(*input));
        }
      };
    });
    return *kept;
  }

  /// Runs the job from its start, as often as wanted. Throws `Error` with the message of `convoy
  /// run`.
  void run();
  /// Those of the last run.
  const std::vector<std::string>& warnings() const;

  detail::TestRig& convoyRig() { return *rig_; }

 private:
  TestJob(const std::string& device, const std::string& config, bool isPath,
          const detail::Plugin& own);
  void addFeeder(std::size_t events, detail::Feeder feeder);
  void addKeeper(const std::string& product, detail::Keeper keeper);

  std::unique_ptr<detail::TestRig> rig_;
};

}  // namespace convoy
