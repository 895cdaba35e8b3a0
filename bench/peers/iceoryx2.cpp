/// iceoryx2, through the library that bench/run builds from optional_peers/iceoryx2.
#include <dlfcn.h>

#include "base/os/environment.hpp"
#include "harness/options.hpp"
#include "harness/peer.hpp"
#include "harness/sandbox.hpp"

namespace bench {
namespace {

template <class Signature>
Signature* library_function(const char* name) {
  void* library = ::dlopen(tabq::environment("TABQ_BENCH_ICEORYX2").c_str(), RTLD_NOW);
  void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (function == nullptr) throw std::runtime_error("iceoryx2 is not built; use bench/run");
  return reinterpret_cast<Signature*>(function);
}

class Publisher final : public Sender {
 public:
  Publisher(const Directory& folder, const std::string& name)
      : port_(library_function<void*(const char*, const char*, std::size_t, std::size_t)>("open_publisher")(
            folder.path.c_str(), name.c_str(), options().bound, options().bytes)) {}

  void send(std::string_view message) override { send_(port_, message.data(), message.size()); }

 private:
  using Send = void(void*, const char*, std::size_t);
  Send* send_ = library_function<Send>("send_copy");
  void* port_;
};

class Subscriber final : public Receiver {
 public:
  Subscriber(const Directory& folder, const std::string& name)
      : port_(library_function<void*(const char*, const char*, std::size_t)>("open_subscriber")(
            folder.path.c_str(), name.c_str(), options().bound)) {}

  std::string_view receive() override {
    receive_(port_, buffer_.data(), buffer_.size());
    return buffer_;
  }

 private:
  using Receive = void(void*, char*, std::size_t);
  Receive* receive_ = library_function<Receive>("receive_copy");
  void* port_;
  std::string buffer_ = std::string(options().bytes, '\0');
};

Channel open_channel(Wait /*wait*/) {
  const auto folder = std::make_shared<Directory>("/dev/shm");
  const std::string name = unique_name();
  return {[=] { return std::make_unique<Publisher>(*folder, name); },
          [=] { return std::make_unique<Subscriber>(*folder, name); }};
}

const AddPeers added([]() -> std::vector<Peer> {
  return {{.name = "iceoryx2", .polls = true, .open = open_channel}};
});

}  // namespace
}  // namespace bench
