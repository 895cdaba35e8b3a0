/// The objects that callers pass to tabq_free(). Each is a C struct with a pointer to its Allocation just
/// before it. The Allocation contains the C++ value that the struct points into, so nothing is copied, and
/// one function can free every kind of object.
#pragma once

#include <memory>

#include "call.hpp"
#include "convert.hpp"

namespace tabq::c {

struct Allocation {
  Allocation() = default;
  Allocation(const Allocation&) = delete;
  virtual ~Allocation() = default;
};

template <class C>
struct Prefixed {
  static_assert(alignof(C) <= alignof(Allocation*));
  Allocation* allocation;
  C c;
};

inline Allocation* allocation_of(void* object) { return static_cast<Allocation**>(object)[-1]; }

template <class Value>
struct Object final : Allocation {
  using C = decltype(to_c(std::declval<Value>(), std::declval<Arena&>()));

  explicit Object(Value from) : value(std::move(from)) {}

  /// The Object that contains this C struct.
  static Object& of(C* object) { return *static_cast<Object*>(allocation_of(object)); }

  /// Converts `value` again, into the same C struct.
  C* refresh() {
    arena.release();
    if constexpr (IsRecord<Value>) {
      // In place, as copying a struct that was just written would take longer than a pop.
      Writer{arena}.write(prefixed.c = {}, value);
    } else {
      prefixed.c = to_c(value, arena);
    }
    return &prefixed.c;
  }

  Value value;
  Arena arena;
  Prefixed<C> prefixed{this, {}};
};

/// A `T**` output parameter. The constructor refuses NULL, so run it before the call changes anything.
template <class C>
class Out {
 public:
  explicit Out(C** place) : place_(required(place, "the place for the result")) {}

  template <class Value>
  void store(Value value) const {
    auto object = std::make_unique<Object<Value>>(std::move(value));
    place_ = object->refresh();
    [[maybe_unused]] const Allocation* freed_by_caller = object.release();
  }

 private:
  C*& place_;
};

/// Calls a method of the tab that takes no arguments, and stores its result in `*place`.
template <class Value, class C>
tabq_result get(tabq_tab* tab, Result<Value> (Tab::*method)(), C** place) {
  return call(tab, [&](Tab& t) { Out(place).store((t.*method)().value()); });
}

}  // namespace tabq::c
