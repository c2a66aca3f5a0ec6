#pragma once

#include <memory>

namespace convoy::detail {

template <class Signature>
class Callback;

/// What producer.hpp has in place of `std::function`, whose header would add a second to each
/// compilation with nvcc. Copies share the function.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  Callback() = default;
  template <class Function>
    requires std::is_invocable_r_v<Result, const Function&, Arguments...>
  Callback(Function function)
      : function_(new Function(std::move(function))),
        call_([](const void* own, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(own))(arguments...);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(function_.get(), arguments...); }

 private:
  std::shared_ptr<const void> function_;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

}  // namespace convoy::detail
