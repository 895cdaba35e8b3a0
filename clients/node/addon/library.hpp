/// Calls into libtabq, which is loaded at run time so that TABQ_LIBRARY can choose it.
#pragma once

#include <memory>
#include <tuple>

#include "arguments.hpp"

/// A pointer to the library's function tabq_NAME.
#define LIB(name)                                                                                     \
  ([] {                                                                                               \
    static const auto found = reinterpret_cast<decltype(&tabq_##name)>(addon::symbol("tabq_" #name)); \
    return found;                                                                                     \
  }())

namespace addon {

/// Loads the library at `path`, or for NULL the one that came with the addon. Only a process's first call
/// has an effect.
void load_library(const char* path);
void* symbol(const char* name);

/// Returns `result`, or throws the library's error if it is below zero.
tabq_result check(tabq_result result);

struct Free {
  void operator()(void* object) const { LIB(free)(object); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// Calls `function(arguments..., &object)`, and returns the object, which is null if the call stored none.
template <class... Parameters, class... Arguments>
auto fetch(tabq_result (*function)(Parameters...), const Arguments&... arguments) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(Arguments), std::tuple<Parameters...>>> object =
      nullptr;
  check(function(arguments..., &object));
  return Owned<std::remove_pointer_t<decltype(object)>>(object);
}

/// A reference to an open tab. JavaScript has one in an External, and passes that first to each call. A call
/// or a sync takes a copy, so that a close() meanwhile, as from a getter of the caller's, cannot free the
/// tab.
struct Handle : std::shared_ptr<tabq_tab> {
  operator tabq_tab*() const { return get(); }
};

/// The call's first argument. Throws if the handle is closed.
Handle tab_of(const Call& call);

/// Wraps `value` for JavaScript, which destroys it at garbage collection or when its thread ends.
template <class T>
Napi::Value external(Napi::Env env, T value) {
  return Napi::External<T>::New(env, new T(std::move(value)), [](Napi::Env, T* kept) { delete kept; });
}

/// The value of an external() that is the call's first argument.
template <class T>
T& unwrap(const Call& call) {
  return *call.info[0].As<Napi::External<T>>().Data();
}

}  // namespace addon
