/// Converts the C++ client's values to C structs. A struct points into the value that it was made from, and
/// into an Arena for its arrays and nested structs, so both must outlive it.
#pragma once

#include <array>
#include <concepts>
#include <memory_resource>
#include <utility>

#include "fields.hpp"

namespace tabq::c {

/// Memory that is freed all at once.
class Arena {
 public:
  void* allocate(std::size_t size, std::size_t alignment) {
    used_ = true;
    return memory_.allocate(size, alignment);
  }

  /// Costs nothing if nothing was allocated, as for an item with no attributes.
  void release() {
    if (std::exchange(used_, false)) memory_.release();
  }

 private:
  /// The first block, so that an item with a few attributes needs no further allocation.
  std::array<tabq_attribute, 8> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), sizeof buffer_,
                                              std::pmr::new_delete_resource()};
  bool used_ = false;
};

inline std::int64_t epoch_ms(Time time) { return time.time_since_epoch().count(); }

/// Stores a C++ value in a member of a zeroed C struct. There is an overload for each type of field.
struct Writer {
  Arena& arena;

  static void write(auto& to, std::integral auto number) { to = number; }
  static void write(std::int64_t& to, Time time) { to = epoch_ms(time); }
  static void write(std::int64_t& to, Millis duration) { to = duration.count(); }
  static void write(std::int64_t& to, std::optional<Millis> duration) {
    to = duration ? duration->count() : -1;
  }
  static void write(std::int64_t& to, std::optional<std::uint64_t> count) {
    to = count ? static_cast<std::int64_t>(*count) : -1;
  }
  static void write(double& to, std::optional<double> number) { to = number.value_or(-1); }
  static void write(const char*& to, const std::string& text) { to = text.c_str(); }
  static void write(tabq_bytes& to, std::string_view bytes) { to = {bytes.data(), bytes.size()}; }
  static void write(tabq_bytes& to, Data data) { write(to, data.bytes); }
  static void write(tabq_field& to, const tabq_field& field) { to = field; }

  /// name() returns whole string literals, so each ends with a NUL.
  template <class Enum>
    requires std::is_enum_v<Enum>
  static void write(const char*& to, Enum value) {
    to = name(value).data();
  }

  static void write(tabq_attribute& to, const Attributes::value_type& attribute) {
    to = {attribute.first.c_str(), {attribute.second.data(), attribute.second.size()}};
  }

  /// A view may not end with a NUL, so it is copied.
  void write(const char*& to, std::string_view text) const {
    char* copy = allocate<char>(text.size() + 1);
    text.copy(copy, text.size());
    to = copy;
  }

  void write(auto& to, const IsOptional auto& value) const {
    if (value) write(to, *value);
  }

  template <IsRecord T>
  void write(typename Record<T>::C& to, const T& record) const {
    to.size = sizeof to;
    Record<T>::fields(record, to,
                      [this](const Field&, const auto& value, auto&& member) { this->write(member, value); });
  }

  /// Makes a struct in the arena, and stores a pointer to it.
  template <class C, class T>
    requires(std::is_class_v<C> && !IsOptional<T>)
  void write(const C*& to, const T& value) const {
    C* made = allocate<C>(1);
    write(*made, value);
    to = made;
  }

  template <class Element>
  void write(CArray<Element> to, const auto& values) const {
    if (values.empty()) return;
    Element* element = allocate<Element>(values.size());
    to.first = element;
    to.count = values.size();
    for (const auto& value : values) write(*element++, value);
  }

  template <class T>
  [[nodiscard]] T* allocate(std::size_t count) const {
    return new (arena.allocate(count * sizeof(T), alignof(T))) T[count]{};
  }
};

template <IsRecord T>
auto to_c(const T& record, Arena& arena) {
  typename Record<T>::C made{};
  Writer{arena}.write(made, record);
  return made;
}

/// Makes a tabq_list whose elements point to `C`.
template <class C>
tabq_list to_c_list(const auto& values, Arena& arena) {
  const C* const* at = nullptr;
  std::size_t count = 0;
  Writer{arena}.write(CArray{at, count}, values);
  return {sizeof(tabq_list), count, reinterpret_cast<const void* const*>(at)};
}

template <IsRecord T>
tabq_list to_c(const std::vector<T>& records, Arena& arena) {
  return to_c_list<typename Record<T>::C>(records, arena);
}
inline tabq_list to_c(const std::vector<std::string>& names, Arena& arena) {
  return to_c_list<char>(names, arena);
}
inline tabq_list to_c(const std::vector<tabq_field>& all, Arena& arena) {
  return to_c_list<tabq_field>(all, arena);
}
inline tabq_list to_c(const Attributes& all, Arena& arena) { return to_c_list<tabq_attribute>(all, arena); }
inline tabq_bytes to_c(const std::string& bytes, Arena&) { return {bytes.data(), bytes.size()}; }
inline tabq_watch to_c(const Watch& watch, Arena&) { return {sizeof(tabq_watch), watch.fd()}; }
inline tabq_loan to_c(const Loan& loan, Arena&) {
  return {sizeof(tabq_loan), loan.data().data(), loan.data().size()};
}

inline tabq_view to_c(const View& view, Arena&) {
  return {sizeof(tabq_view), static_cast<tabq_id>(view.id()), {view.data().data(), view.data().size()}};
}

}  // namespace tabq::c
