/// Background threads, and how they call back into JavaScript. Each wait gets a thread of its own: in Node's
/// thread pool it would delay other work, and the exit of the process.
#pragma once

#include <functional>
#include <mutex>

#include "library.hpp"

namespace addon {

/// Converts a background thread's result to a value, on the JavaScript thread.
using MakeResult = std::function<Napi::Value(Napi::Env)>;

/// A JavaScript `callback(error, result)` that any thread may call. That thread may outlive the JavaScript
/// one, as when a worker is terminated, and its posts are then dropped.
class Callback {
 public:
  struct Message {
    MakeResult result;  ///< Empty for null.
    std::optional<Failure> failure;
  };

  /// The callback keeps the event loop alive until close() or keep_alive(false).
  static std::shared_ptr<Callback> open(const Argument& function);

  void post(Message message);
  /// What was posted before still arrives.
  void close();
  /// Only for the JavaScript thread. It works after close() too, or the process could exit while a message is
  /// yet to arrive.
  void keep_alive(Napi::Env env, bool on);

 private:
  static void deliver(Napi::Env env, Napi::Function function, std::nullptr_t*, Message* posted);
  using Function = Napi::TypedThreadSafeFunction<std::nullptr_t, Message, deliver>;

  std::mutex mutex_;
  std::optional<Function> function_;  ///< Empty once Node may have freed it.
  bool closed_ = false;
};

/// What JavaScript has of a background task or a watch, and passes to keepAlive().
struct Wait {
  std::shared_ptr<Callback> callback;
  std::shared_ptr<class Watcher> watcher;  ///< Null for a task.
};

/// Runs `task` on a new thread, posts its result to `callback`, and returns a Wait. If `callback` is absent,
/// runs `task` on this thread and returns its result.
Napi::Value run_task(const Argument& callback, std::function<MakeResult()> task);

}  // namespace addon
