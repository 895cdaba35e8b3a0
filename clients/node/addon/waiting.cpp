/// Waits, each on a thread of its own. Node's pool would be held up by them, and would hold up the exit.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>
#include <thread>

#include "line.hpp"
#include "records.hpp"

namespace addon {
namespace {

/// What JavaScript holds of a wait.
struct Wait {
  std::shared_ptr<Line> line;
  std::shared_ptr<class Watcher> watcher;
};

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot watch the tab");
  return result;
}

struct Fd {
  explicit Fd(int opened) : number(checked(opened)) {}
  Fd(const Fd&) = delete;
  ~Fd() { close(number); }
  int number;
};

/// Posts once each time that the watch's descriptor turns readable. JavaScript clears it, so a slow or
/// uninterested event loop costs nothing. Node-API itself cannot poll a descriptor.
class Watcher {
 public:
  Watcher(tabq_tab* tab, std::shared_ptr<Line> line) : line_(std::move(line)) {
    check(LIB(open_watch)(tab, watch_.place()));
    for (const int fd : {watch_.get()->fd, stop_.number}) {
      epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = fd}};
      checked(epoll_ctl(epoll_.number, EPOLL_CTL_ADD, fd, &event));
    }
    thread_ = std::thread([this] {
      for (epoll_event event{}; TEMP_FAILURE_RETRY(epoll_wait(epoll_.number, &event, 1, -1)) == 1;) {
        if (event.data.fd == stop_.number) return;
        line_->post({});
      }
    });
  }

  ~Watcher() {
    eventfd_write(stop_.number, 1);
    thread_.join();
    line_->close();
  }

  void clear() { check(LIB(clear_watch)(watch_.get())); }

 private:
  std::shared_ptr<Line> line_;
  Out<tabq_watch> watch_;
  Fd stop_{eventfd(0, EFD_CLOEXEC)};
  Fd epoll_{epoll_create1(EPOLL_CLOEXEC)};
  std::thread thread_;
};

/// Opens a line to the second argument, for `start(line)` to make a Wait of.
template <class Start>
napi_value begin(const Call& c, Start start) {
  const auto line = Line::open(c(1, "the callback"));
  try {
    return c.external(Wait{line, start(line)});
  } catch (...) {
    line->close();
    throw;
  }
}

/// Throws the library's error, or gives its result as a number.
Line::Result as_number(tabq_result result) {
  return [number = check(result)](const Js& js) { return js.number(number); };
}

/// `work` runs on a new thread, and returns a Line::Result.
template <class Work>
napi_value in_background(const Call& c, Work work) {
  return begin(c, [&](const std::shared_ptr<Line>& line) {
    std::thread([line, task = std::move(work)]() mutable {
      try {
        line->post({task()});
      } catch (const Problem& problem) {
        line->post({.problem = problem});
      }
      line->close();
    }).detach();
    return nullptr;
  });
}

auto options_of(const Call& c) { return std::make_shared<const Options>(c(0, "the options")); }

napi_value open_in_background(const Call& c) {
  return in_background(c, [options = options_of(c), name = c(2, "a name").text()]() -> Line::Result {
    tabq_tab* tab = nullptr;
    check(LIB(open)(name, *options, &tab));
    // It is moved on, so that JavaScript holds the only reference and its close() takes effect at once.
    return
        [handle = Handle(tab, free_object)](const Js& js) mutable { return js.external(std::move(handle)); };
  });
}

napi_value list_in_background(const Call& c) {
  return in_background(c, [options = options_of(c)]() -> Line::Result {
    const auto names = std::make_shared<Out<tabq_list>>();
    check(LIB(list_tabs)(*options, names->place()));
    return [names](const Js& js) { return show_list<char>(js, names->get()); };
  });
}

napi_value drop_in_background(const Call& c) {
  const bool force = c(0, "the options")["force"].truth();
  return in_background(c, [options = options_of(c), name = c(2, "a name").text(), force] {
    return as_number(LIB(drop_tab)(name, force, *options));
  });
}

napi_value broker_status_in_background(const Call& c) {
  return in_background(c, [options = options_of(c)]() -> Line::Result {
    const auto broker = std::make_shared<Out<tabq_broker>>();
    check(LIB(broker_status)(*options, broker->place()));
    return [broker](const Js& js) { return show(js, *broker->get()); };
  });
}

Wait& wait_of(const Call& c) { return *static_cast<Wait*>(c(0, "the wait").external()); }

const Function functions[] = {
    {"sync",
     [](const Call& c) {
       return in_background(c, [tab = handle_of(c)]() mutable {
         // Let go before JavaScript hears, so that a close() after the sync takes effect at once.
         const Handle kept = std::move(tab);
         return as_number(LIB(sync)(kept.get(), TABQ_FOREVER));
       });
     }},
    {"stopBroker",
     [](const Call& c) {
       return in_background(c, [options = options_of(c)] { return as_number(LIB(stop_broker)(*options)); });
     }},
    {"openInBackground", open_in_background},
    {"listTabsInBackground", list_in_background},
    {"brokerStatusInBackground", broker_status_in_background},
    {"dropTabInBackground", drop_in_background},
    {"watch",
     [](const Call& c) {
       return begin(c, [&](const auto& line) { return std::make_shared<Watcher>(tab_of(c), line); });
     }},
    {"clearWatch",
     [](const Call& c) -> napi_value {
       if (const auto& watcher = wait_of(c).watcher) watcher->clear();
       return nullptr;
     }},
    {"endWatch",
     [](const Call& c) -> napi_value {
       wait_of(c).watcher.reset();
       return nullptr;
     }},
    {"keepAlive",
     [](const Call& c) -> napi_value {
       wait_of(c).line->keep_alive(c.env, c(1, "on").truth());
       return nullptr;
     }},
};

}  // namespace

std::span<const Function> waiting_functions() { return functions; }

}  // namespace addon
