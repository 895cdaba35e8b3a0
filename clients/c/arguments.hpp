/// Converts the arguments of C calls to C++ values. A bad argument throws Code::invalid, with a message that
/// calls it `what`.
#pragma once

#include <initializer_list>

#include "call.hpp"

namespace tabq::c {

template <class T>
std::span<const T> array(const T* first, std::size_t count, const char* what) {
  return count == 0 ? std::span<const T>() : std::span(&required(first, what), count);
}

inline std::string_view bytes(const void* data, std::size_t size) {
  return {size == 0 ? "" : &required(static_cast<const char*>(data), "the data"), size};
}

inline std::string_view bytes(tabq_bytes given) { return bytes(given.data, given.size); }

inline std::optional<std::string_view> bytes_unless_null(const void* data, std::size_t size) {
  return data != nullptr ? std::optional(bytes(data, size)) : std::nullopt;
}

inline const char* text(const char* given, const char* what) { return &required(given, what); }
inline const char* text_or_empty(const char* given) { return given != nullptr ? given : ""; }

inline std::optional<Revision> revision(std::int64_t given) {
  return given == TABQ_ANY_REVISION ? std::nullopt : std::optional<Revision>(given);
}

/// In C, the time 0 means none.
inline std::optional<Time> time_unless_zero(std::int64_t ms) {
  return ms != 0 ? std::optional(Time(Millis(ms))) : std::nullopt;
}

Attributes attributes(const tabq_attribute* first, std::size_t count);

/// Copies a struct that starts with its size, and may come from an earlier or a later tabq.h. Fields that
/// this release does not know must be zero. `first_size` is the struct's size in its first release.
void read_sized(const void* given, void* into, std::size_t size, std::size_t first_size);

template <class Struct>
Struct sized(const Struct* given, std::size_t first_size = sizeof(Struct)) {
  Struct known{};
  if (given != nullptr) read_sized(given, &known, sizeof known, first_size);
  return known;
}

/// The index of `given` in `names`.
std::size_t index_of(const char* given, const char* what, std::span<const std::string_view> names);

/// The enumerator that is named `given`. `names` are the names of `first` and the enumerators after it.
template <class Enum>
Enum parse_enum(const char* given, const char* what, Enum first,
                std::initializer_list<std::string_view> names) {
  return static_cast<Enum>(static_cast<std::size_t>(first) + index_of(given, what, names));
}

/// The enumerator from `first` to `last` whose name() is `given`.
template <class Enum>
Enum parse_enum(const char* given, const char* what, Enum first, Enum last) {
  std::vector<std::string_view> names;
  for (auto i = static_cast<int>(first); i <= static_cast<int>(last); ++i)
    names.push_back(name(static_cast<Enum>(i)));
  return static_cast<Enum>(static_cast<std::size_t>(first) + index_of(given, what, names));
}

}  // namespace tabq::c
