#include "library.hpp"

#include <dlfcn.h>

#include <atomic>

namespace addon {
namespace {

std::atomic<void*> library = nullptr;

}  // namespace

void load_library(const char* path) {
  if (library != nullptr) return;
  // A bare soname is looked for on this addon's run path.
  void* loaded = dlopen(path != nullptr ? path : TABQ_SONAME, RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr) {
    throw Problem{"system", std::string("cannot load libtabq: ") + dlerror() + "; TABQ_LIBRARY can name it"};
  }
  library = loaded;
  // Destructors need it, and must not be the first to find it missing.
  free_object(nullptr);
}

void* symbol(const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr)
    throw Problem{"refused", std::string("libtabq has no ") + name + "; check TABQ_LIBRARY"};
  return found;
}

tabq_result check(tabq_result result) {
  if (result < 0) throw Problem{LIB(error_name)(result), LIB(error_message)()};
  return result;
}

void free_object(void* object) { LIB(free)(object); }

Handle& handle_of(const Call& call) {
  auto& handle = *static_cast<Handle*>(call(0, "the tab").external());
  if (!handle) throw Problem{"closed", "this handle on the tab is closed"};
  return handle;
}

Options::Options(const Given& given)
    : state_dir_(given["stateDir"].text_or_null()),
      broker_program_(given["brokerProgram"].text_or_null()),
      options_{.size = sizeof options_,
               .state_dir = state_dir_,
               .broker_program = broker_program_,
               .lock_timeout_ms = given["lockTimeout"].number_or(0),
               .must_exist = !given["create"].absent() && !given["create"].truth()} {}

}  // namespace addon

NAPI_MODULE_INIT() {
  try {
    using namespace addon;
    for (const auto functions :
         {instance_functions(), moving_functions(), tab_functions(), waiting_functions()}) {
      exported(env, exports, functions);
    }
  } catch (...) {
    napi_throw_error(env, nullptr, "cannot set up tabq's addon");
  }
  return exports;
}
