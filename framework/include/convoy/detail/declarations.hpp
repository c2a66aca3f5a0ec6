/// What a module's members tell the framework about themselves as they are constructed.
///
/// In these headers, code that runs once is `cold` or lies in the library. Every plugin would
/// otherwise spend a second on optimising it.
#pragma once

#include <memory>
#include <optional>
#include <typeinfo>

#include <convoy/detail/callback.hpp>
#include <convoy/error.hpp>
#include <convoy/schema.hpp>

namespace convoy {

/// The valid range of a number: `{.above = 0, .atMost = 1}`.
struct Bounds {
  std::optional<double> atLeast{};
  std::optional<double> above{};
  std::optional<double> atMost{};
};

/// What an input may say of itself after its description.
struct InputNotes {
  /// The module also runs for events that a filter has kept from the product's maker, and the
  /// config may leave the key out. `Event::has` tells whether the product is there. If it is not, a
  /// table has no rows, and a kernel gets a null pointer for any other product.
  bool optional = false;
};

namespace detail {

struct Declarations;

/// A named member. The owner keeps its address, so it cannot be copied or moved.
struct Declaration {
  Declaration(std::string name, std::string description);
  Declaration(const Declaration&) = delete;
  Declaration& operator=(const Declaration&) = delete;
  virtual ~Declaration();

  /// From `configure`: reports a mistake at this key's line of the config, or at an `entry` of
  /// the table that it holds.
  [[noreturn]] void reject(const std::string& reason, const std::string& entry = "") const;

  std::string name;
  std::string description;
};

enum class ValueKind : std::uint8_t { Bool, Integer, Real, Text, InputFile, OutputFile, Mapping };

struct Item {
  std::int64_t integer = 0;  ///< Also a bool, and the index of a chosen word.
  double real = 0;
  std::string text{};
  std::string second{};  ///< A mapping's value, an output's temporary path, or an input's URL.
  std::string group{};   ///< In a nested mapping, the key of the table that has this entry.
};
using Items = std::vector<Item>;

struct ParameterSpec : Declaration {
  [[gnu::cold]] ParameterSpec(Declarations* owner, std::string name, std::string description);
  ~ParameterSpec() override;
  virtual void assign(const Items& items) = 0;

  ValueKind kind = ValueKind::Text;
  bool list = false;
  bool takesNumbersAsText = false;
  bool takesUrls = false;          ///< For an input file.
  bool nested = false;             ///< For a mapping, whose values are then mappings.
  bool keepsOrder = false;         ///< For a mapping, which is otherwise sorted by its keys.
  std::optional<Items> byDefault;  ///< Absent if required; empty for an empty list or optional.
  Bounds bounds;
  double lowest = 0, highest = 0;  ///< What the C++ type holds.
  std::vector<std::string> words;
};

/// A table has a schema, any other product a C++ type. An input for any table has neither.
struct ProductType {
  const Schema* schema = nullptr;
  const std::type_info* object = nullptr;
  std::size_t bytes = 0;
  std::size_t alignment = 0;
  void (*destroy)(void*) = nullptr;
  /// Set for an object that is trivially copyable. It is transferred as a table of one column of
  /// words.
  const Schema* words = nullptr;
  bool anyColumns =
      false;  ///< Its maker takes the columns from a `Schema`, and can leave some out.

  /// Memory is aligned to 16. For a type that needs more, take `slack` bytes more and `align` them.
  std::size_t slack() const { return alignment > 16 ? alignment : 0; }
  std::byte* align(std::byte* memory) const {
    return memory + (slack() > 0 ? -reinterpret_cast<std::uintptr_t>(memory) % alignment : 0);
  }
};

/// The widest word of which a `T` is a whole number, and that number.
template <class T>
inline constexpr int wordBytes = alignof(T) < 8 ? alignof(T) : 8;
template <class T>
inline constexpr std::int64_t wordsIn = sizeof(T) / wordBytes<T>;

/// A schema of one column of that many bytes, or of none for 0.
const Schema& plainSchema(int width);

enum class Place : std::uint8_t { Host, Device };

/// An input's connection to one product.
struct Link {
  int index = 0;                   ///< Among all connections of its module.
  const Schema* schema = nullptr;  ///< The table as the reader sees it.
  std::string module;  ///< The producer's label. Empty for an optional key that is left out.
  std::string name;    ///< The product's name.
  /// Set if a reader of any table has asked for some columns only. `schema` then points here.
  std::shared_ptr<Schema> selection{};
  bool mayBeAbsent = false;  ///< A sink gets it with no rows for the events that lack it.

  void select(const std::vector<std::string>& columns);
};

struct InputSpec : Declaration {
  [[gnu::cold]] InputSpec(Declarations* owner, std::string name, std::string description,
                          ProductType type, Place place, InputNotes notes = {}, bool list = false);
  ~InputSpec() override;

  /// An input without a name has no key in the config. See `NamedTables`.
  bool hasKey() const { return !name.empty(); }

  ProductType type;
  Place place;
  bool optional;
  bool list;
  std::vector<Link> links;
  /// For an input without a key: the labels of the modules that `configure` may ask for.
  Callback<std::vector<std::string>()> findLabels;
};

struct OutputSpec : Declaration {
  [[gnu::cold]] OutputSpec(Declarations* owner, std::string name, std::string description,
                           ProductType type, Place place);

  bool isUnread() const { return type.anyColumns && made == nullptr; }

  ProductType type;
  Place place;
  int index;  ///< Among the outputs of its module.
  /// For a table, the columns that it is made with. Null if a batch source need not make it.
  const Schema* made = type.schema;
  /// See `AnyOutput::copyColumnsOf`.
  InputSpec* copies = nullptr;
  bool convoyMakesOnlyWhatIsRead = false;  ///< As a batch source does.
};

using StateFactory = std::shared_ptr<void> (*)();

/// The members are named so as not to meet those of a user's module.
struct Declarations {
  std::vector<ParameterSpec*> convoyParameters;
  std::vector<InputSpec*> convoyInputs;
  std::vector<OutputSpec*> convoyOutputs;
  std::vector<StateFactory> convoyStates;
};

}  // namespace detail

}  // namespace convoy
