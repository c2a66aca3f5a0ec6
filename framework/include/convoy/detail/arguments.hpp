/// Turns the handles that `produce` passes into the views and pointers that a kernel takes.
#pragma once

#include <convoy/handles.hpp>

namespace convoy::detail {

/// One argument as it lies in the argument table, for a kernel parameter of type `P`.
template <class P, class Given>
struct Argument {
  static_assert(
      std::is_trivially_copyable_v<P>,
      "a kernel argument must be trivially copyable: it is copied to the device as bytes");
  static_assert(!std::is_pointer_v<P>,
                "a kernel's pointer comes from gpu.scratch, gpu.zeros or gpu.upload: the device "
                "cannot follow a pointer to host memory");
  explicit Argument(const Given& given) noexcept(std::is_nothrow_constructible_v<P, const Given&>)
      : value(given) {}
  CONVOY_KERNEL P get() const { return value; }
  P value;
};

/// A table travels as its address and size. The kernel works out the columns that it uses.
template <class P, class View>
struct Argument<P, DeviceTable<View>> {
  static_assert(std::is_same_v<typename P::Table, typename View::Table>,
                "the kernel takes a view of another table type");
  static_assert(!std::is_same_v<typename P::Table, typename View::Table> ||
                    std::is_convertible_v<View, P>,
                "an input cannot be written to, and only a table from gpu.reserve can be appended "
                "to: the kernel asks for more than this table allows");
  explicit Argument(const DeviceTable<View>& given) noexcept : table(given.convoyRef().copy()) {}
  CONVOY_KERNEL P get() const { return P::Table::template convoyView<P>(table); }
  TableRef table;
};

template <class P, class T>
struct Argument<P, DeviceArray<T>> {
  static constexpr bool fits = std::is_constructible_v<P, T*>;
  static_assert(fits,
                "a kernel takes working memory, and a product that is not a table, as a pointer to "
                "its type; for an input that is a pointer to const");
  explicit Argument(const DeviceArray<T>& given) noexcept : pointer(given.raw()) {}
  CONVOY_KERNEL P get() const {
    if constexpr (fits)
      return pointer;
    else
      __builtin_unreachable();
  }
  std::conditional_t<fits, P, T*> pointer;
};

template <class P>
struct Argument<P, Size> {
  explicit Argument(const Size& given) noexcept
      : counter(given.convoyCounter()), bound(static_cast<int>(given.bound())) {}
  CONVOY_KERNEL P get() const { return rowCount(counter, bound); }
  const Counter* counter;
  int bound;
};

/// A tuple that kernels can unpack and that stays trivially copyable, which `std::tuple` is not.
template <class... Stored>
struct Arguments {
  template <auto Kernel, class... Done>
  CONVOY_KERNEL auto call(Done&&... done) const {
    return Kernel(static_cast<Done&&>(done)...);
  }
};

template <class First, class... Rest>
struct Arguments<First, Rest...> {
  template <class Given, class... Others>
  explicit Arguments(const Given& given,
                     const Others&... others) noexcept(noexcept(First(given)) &&
                                                       noexcept(Arguments<Rest...>(others...)))
      : first(given), rest(others...) {}

  template <auto Kernel, class... Done>
  CONVOY_KERNEL auto call(Done&&... done) const {
    return rest.template call<Kernel>(static_cast<Done&&>(done)..., first.get());
  }

  First first;
  // With [[no_unique_address]], nvcc would give this one size on the host and another on the
  // device.
  Arguments<Rest...> rest;
};

template <class Last>
struct Arguments<Last> {
  template <class Given>
  explicit Arguments(const Given& given) noexcept(noexcept(Last(given))) : last(given) {}

  template <auto Kernel, class... Done>
  CONVOY_KERNEL auto call(Done&&... done) const {
    return Kernel(static_cast<Done&&>(done)..., last.get());
  }

  Last last;
};

/// What a kernel gets for a member of a bundle. A view converts to those that allow less.
template <class Given>
struct InKernel : std::type_identity<Given> {};
template <class View>
struct InKernel<DeviceTable<View>> : std::type_identity<View> {};
template <class T>
struct InKernel<DeviceArray<T>> : std::type_identity<T*> {};
template <>
struct InKernel<Size> : std::type_identity<int> {};

/// See `DeviceContext::bundle`.
template <class Struct, class... Given>
class Bundle {
 public:
  explicit Bundle(const Given&... members) : members_(members...) {}

  CONVOY_KERNEL Struct convoyOpen() const { return members_.template call<make>(); }

 private:
  static constexpr bool fits =
      requires(typename InKernel<Given>::type... members) { Struct{members...}; };
  static_assert(fits,
                "the struct cannot be made of these members, in this order: an array becomes a "
                "pointer, a table a view and a size an int, and an input stays const");

  CONVOY_KERNEL static Struct make([[maybe_unused]] typename InKernel<Given>::type... members) {
    if constexpr (fits)
      return Struct{members...};
    else
      __builtin_unreachable();
  }

  Arguments<Argument<typename InKernel<Given>::type, Given>...> members_;
};

template <class Struct, class... Given>
struct InKernel<Bundle<Struct, Given...>> : std::type_identity<Struct> {};

template <class P, class Struct, class... Given>
struct Argument<P, Bundle<Struct, Given...>> {
  explicit Argument(const Bundle<Struct, Given...>& given) noexcept : bundle(given) {}
  CONVOY_KERNEL P get() const { return bundle.convoyOpen(); }
  Bundle<Struct, Given...> bundle;
};

template <class Function>
struct Signature {
  static_assert(sizeof(Function) == 0,
                "a kernel is a CONVOY_KERNEL function that returns void and takes an int or a "
                "convoy::Block first");
};

template <class Lead, class... Parameters>
struct Signature<void (*)(Lead, Parameters...)> {
  using First = std::remove_cvref_t<Lead>;
  static constexpr std::size_t count = sizeof...(Parameters);
  template <class... Given>
  using Stored = Arguments<Argument<std::remove_cvref_t<Parameters>, Given>...>;
};

template <class Lead, class... Parameters>
struct Signature<void (*)(Lead, Parameters...) noexcept>
    : Signature<void (*)(Lead, Parameters...)> {};

}  // namespace convoy::detail
