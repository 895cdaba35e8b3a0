/// Tells JavaScript when a tab changes. Node-API cannot poll a descriptor, so a thread does.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>
#include <thread>

#include "callback.hpp"

namespace addon {

/// Posts once each time that the library's watch becomes readable. Only JavaScript clears the watch, so a
/// slow or idle event loop is not flooded.
class Watcher {
 public:
  Watcher(tabq_tab* tab, const Argument& function) : watch_(fetch(LIB(open_watch), tab)) {
    for (const int fd : {watch_->fd, stop_.number}) {
      epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = fd}};
      check_errno(epoll_ctl(epoll_.number, EPOLL_CTL_ADD, fd, &event));
    }
    callback = Callback::open(function);
  }

  ~Watcher() {
    eventfd_write(stop_.number, 1);
    if (thread_.joinable()) thread_.join();
    callback->close();
  }

  void start() {
    thread_ = std::thread([this] {
      for (epoll_event event{}; TEMP_FAILURE_RETRY(epoll_wait(epoll_.number, &event, 1, -1)) == 1;) {
        if (event.data.fd == stop_.number) return;
        callback->post({});
      }
    });
  }

  void clear() { check(LIB(clear_watch)(watch_.get())); }

  std::shared_ptr<Callback> callback;

 private:
  static int check_errno(int result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot watch the tab");
    return result;
  }

  struct Fd {
    explicit Fd(int opened) : number(check_errno(opened)) {}
    Fd(const Fd&) = delete;
    ~Fd() { close(number); }
    int number;
  };

  Owned<tabq_watch> watch_;
  Fd stop_{eventfd(0, EFD_CLOEXEC)};
  Fd epoll_{epoll_create1(EPOLL_CLOEXEC)};
  std::thread thread_;
};

const std::vector<Export> watch_exports = {
    {"watch",
     [](C c) {
       const auto watcher = std::make_shared<Watcher>(tab_of(c), c.arg(1, "the callback"));
       watcher->start();
       return external(c.env, Wait{watcher->callback, watcher});
     }},
    {"clearWatch",
     [](C c) {
       if (const auto& watcher = unwrap<Wait>(c).watcher) watcher->clear();
     }},
    {"endWatch", [](C c) { unwrap<Wait>(c).watcher.reset(); }},
    {"keepAlive", [](C c) { unwrap<Wait>(c).callback->keep_alive(c.env, c.arg(1, "on").boolean()); }},
};

}  // namespace addon
