#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "js.hpp"

namespace addon {

/// Lets another thread call back into JavaScript, as `callback(error, result)`. That thread may outlive the
/// JavaScript one, as when a worker is terminated: the line is then closed, and posts go nowhere.
class Line {
 public:
  /// Makes the result, on the JavaScript thread.
  using Result = std::function<napi_value(const Js&)>;

  struct Message {
    Result result;
    std::optional<Problem> problem;
  };

  /// An open line keeps the event loop alive, until keep_alive(false).
  static std::shared_ptr<Line> open(const Given& callback);

  /// These two are for any thread. What was posted before the close still arrives.
  void post(Message message);
  void close();
  /// It acts after the close too, or the process could exit with a message yet to arrive.
  void keep_alive(napi_env env, bool on);

 private:
  std::mutex mutex_;
  napi_threadsafe_function function_ = nullptr;
  bool closed_ = false;
};

}  // namespace addon
