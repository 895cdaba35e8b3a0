/// libtabq, which is loaded at run time so that TABQ_LIBRARY can choose it.
#pragma once

#include <memory>
#include <utility>

#include "js.hpp"

/// The library's function tabq_NAME.
#define LIB(name)                                                                                     \
  ([] {                                                                                               \
    static const auto found = reinterpret_cast<decltype(&tabq_##name)>(addon::symbol("tabq_" #name)); \
    return found;                                                                                     \
  }())

namespace addon {

/// A process loads one library, and the first call chooses it. NULL is the one that came with the addon.
void load_library(const char* path);
void* symbol(const char* name);

/// Throws the library's error for a result below zero.
tabq_result check(tabq_result result);
void free_object(void* object);

/// Receives an object from the library, and frees it.
template <class T>
class Out {
 public:
  Out() = default;
  Out(const Out&) = delete;
  ~Out() { free_object(object_); }

  T** place() { return &object_; }
  [[nodiscard]] T* get() const { return object_; }
  T* release() { return std::exchange(object_, nullptr); }

 private:
  T* object_ = nullptr;
};

/// What JavaScript holds of a tab, and passes first to each call. A sync in progress shares it.
using Handle = std::shared_ptr<tabq_tab>;

/// Throws if it is closed.
Handle& handle_of(const Call& call);

/// The tab as an argument. It is kept for the call, during which a getter of the caller's could close it.
struct TabOf {
  Handle handle;
  operator tabq_tab*() const { return handle.get(); }
};
inline TabOf tab_of(const Call& call) { return {handle_of(call)}; }

/// tabq_options from an object.
class Options {
 public:
  explicit Options(const Given& given);
  Options(const Options&) = delete;
  operator const tabq_options*() const { return &options_; }

 private:
  Text state_dir_;
  Text broker_program_;
  tabq_options options_;
};

// One for each file of functions.
std::span<const Function> instance_functions();
std::span<const Function> moving_functions();
std::span<const Function> tab_functions();
std::span<const Function> waiting_functions();

}  // namespace addon
