/// The first line is compiled and run in each place that takes an expression, and the second is a
/// `when`.
#include <convoy/job.hpp>
#include <convoy/producer.hpp>

#include "job/job_setup.hpp"
#include "modules/tables.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using convoy::test::Mixed;
  const std::string text(data, data + size), expression = text.substr(0, text.find('\n'));
  convoy::Job job(R"(
      job = {device = 'cpu', threads = 1, quiet = true, on_error = 'skip'}
      [modules]
      some = {type = 'Select', table = 'source', where = 'flag'}
      a = {type = 'Cut', where = 'count(some) > 0'}
      b = {type = 'Cut', where = 'any(source.wide > 1)', when = 'a'}
      rows = {type = 'Define', table = 'source', columns = {twice = '2 * count'}}
      sorted = {type = 'Select', table = 'rows'})");
  convoy::detail::Config& config = job.convoySetup().config;
  config.setText({"modules", "rows", "columns", "value"}, expression);
  config.setText({"modules", "sorted", "sort_by"}, expression);
  if (expression.size() + 1 < size)
    config.setText({"modules", "sorted", "when"}, text.substr(expression.size() + 1));
  job.feed<Mixed>(
      "rows", {{}, {{true, -128, 0, -1, UINT64_MAX, 0.5F, 1e300}, {false, 0, 7, 0, 0, 0, -0.0}}});
  job.keep<Mixed>("sorted");
  job.onMessage([](convoy::Job::Level /*level*/, const std::string& /*message*/) {});
  job.run();
  return 0;
} catch (const convoy::ConfigError&) {
  return 0;
}
