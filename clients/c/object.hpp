/// The objects that callers free. Each is a C struct, with a pointer to its owner just before it. The owner
/// holds the C++ value that the struct points into, so nothing is copied and one function frees them all.
#pragma once

#include <memory>

#include "call.hpp"
#include "show.hpp"

namespace tabq::c {

struct Owner {
  Owner() = default;
  Owner(const Owner&) = delete;
  virtual ~Owner() = default;
};

template <class Shown>
struct Slot {
  static_assert(alignof(Shown) <= alignof(Owner*));
  Owner* owner;
  Shown shown;
};

inline Owner* owner_of(void* shown) { return static_cast<Owner**>(shown)[-1]; }

template <class Value>
struct Object final : Owner {
  using Shown = ShownAs<Value>;

  explicit Object(Value from) : value(std::move(from)) {}
  /// Makes the struct show the value as it is now.
  Shown* refresh() { return &(slot.shown = show(value, tags)); }

  Value value;
  Tags tags;
  Slot<Shown> slot{this, {}};
};

template <class Value>
Object<Value>& object_of(ShownAs<Value>* shown) {
  return *static_cast<Object<Value>*>(owner_of(shown));
}

/// Where a call stores its object. Make it before the call changes anything, as it refuses NULL.
template <class Shown>
class Out {
 public:
  explicit Out(Shown** place) : place_(required(place, "the place for the result")) {}

  template <class Value>
  void store(Value value) const {
    auto object = std::make_unique<Object<Value>>(std::move(value));
    place_ = object->refresh();
    [[maybe_unused]] const Owner* callers = object.release();
  }

  template <class Element>
  void store(std::vector<Element> elements) const {
    store(List<Element>{std::move(elements)});
  }

 private:
  Shown*& place_;
};

}  // namespace tabq::c
