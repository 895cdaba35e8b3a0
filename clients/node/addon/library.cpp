#include "library.hpp"

#include <dlfcn.h>

#include <atomic>

namespace addon {
namespace {

std::atomic<void*> library = nullptr;

}  // namespace

void load_library(const char* path) {
  if (library != nullptr) return;
  // dlopen() looks for a bare soname on this addon's run path.
  void* loaded = dlopen(path != nullptr ? path : TABQ_SONAME, RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr)
    throw Failure{"system", std::string("cannot load libtabq: ") + dlerror() + "; TABQ_LIBRARY can name it"};
  library = loaded;
  // Looks tabq_free() up now, as a destructor could not throw if it were missing.
  Free()(nullptr);
}

void* symbol(const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr)
    throw Failure{"refused", std::string("libtabq has no ") + name + "; check TABQ_LIBRARY"};
  return found;
}

tabq_result check(tabq_result result) {
  if (result < 0) throw Failure{LIB(error_name)(result), LIB(error_message)()};
  return result;
}

Handle tab_of(const Call& call) {
  const Handle& handle = unwrap<Handle>(call);
  if (handle.get() == nullptr) throw Failure{"closed", "this handle on the tab is closed"};
  return handle;
}

}  // namespace addon
