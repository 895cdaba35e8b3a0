#include "connection.hpp"

#include <dlfcn.h>

#include "base/text/fail.hpp"

namespace tabq::hub {

std::unique_ptr<Connection> connect(const std::string& module, const Address& address) {
  check_address(address);
  // It is never unloaded, as the NATS client has threads of its own.
  void* loaded = dlopen(module.c_str(), RTLD_NOW);
  void* entry = loaded != nullptr ? dlsym(loaded, "tabq_hub_connect") : nullptr;
  if (entry == nullptr)
    fail(Code::system, "cannot load tabq's NATS part, which needs the library libnats: {}", dlerror());
  return std::unique_ptr<Connection>(reinterpret_cast<decltype(&tabq_hub_connect)>(entry)(address));
}

}  // namespace tabq::hub
