/// Background threads, and how they call back into JavaScript. Each wait gets a thread of its own: in Node's
/// thread pool it would delay other work, and the exit of the process.
#pragma once

#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "records.hpp"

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
  static std::shared_ptr<Callback> open(const Argument& function) {
    auto callback = std::make_shared<Callback>();
    // Node frees the thread-safe function after this finalizer, whether or not it was released.
    const auto finalize = [callback](Napi::Env, void*, std::nullptr_t*) {
      const std::lock_guard lock(callback->mutex_);
      callback->function_.reset();
    };
    callback->function_ = Function::New(function.value.Env(), function.value.As<Napi::Function>(), "tabq", 0,
                                        1, nullptr, finalize, static_cast<void*>(nullptr));
    return callback;
  }

  void post(Message message) {
    const std::lock_guard lock(mutex_);
    if (!function_ || closed_) return;
    auto* posted = new Message(std::move(message));
    if (function_->NonBlockingCall(posted) == napi_ok) return;
    // Node is closing the function, which must not be used again.
    delete posted;
    function_.reset();
  }

  /// Drops later posts. Earlier ones still arrive.
  void close() {
    const std::lock_guard lock(mutex_);
    if (function_ && !std::exchange(closed_, true)) function_->Release();
  }

  /// Only for the JavaScript thread. Works after close() too, or the process could exit while a message is
  /// yet to arrive.
  void keep_alive(Napi::Env env, bool on) {
    const std::lock_guard lock(mutex_);
    if (function_) on ? function_->Ref(env) : function_->Unref(env);
  }

 private:
  static void deliver(Napi::Env env, Napi::Function function, std::nullptr_t*, Message* posted) {
    const std::unique_ptr<Message> message(posted);
    if (env == nullptr) return;
    try {
      const std::initializer_list<napi_value> arguments{
          message->failure ? make_error(env, *message->failure) : env.Null(),
          message->result ? message->result(env) : env.Null()};
      run_js(napi_call_function, env, env.Null(), function, arguments.size(), arguments.begin());
    } catch (...) {
      // Either JavaScript has stopped running, or the callback threw, which Node reports.
    }
  }

  using Function = Napi::TypedThreadSafeFunction<std::nullptr_t, Message, deliver>;

  std::mutex mutex_;
  std::optional<Function> function_;  ///< Empty once Node may have freed it.
  bool closed_ = false;
};

/// JavaScript's handle on a background task or a watch, which it passes to keepAlive().
struct Wait {
  std::shared_ptr<Callback> callback;
  std::shared_ptr<class Watcher> watcher;  ///< Null for a task.
};

/// Runs `task` on a new thread, posts its result to `callback`, and returns a Wait. If `callback` is absent,
/// runs `task` on this thread and returns its result.
inline Napi::Value run_task(const Argument& callback, std::function<MakeResult()> task) {
  if (callback.absent()) return task()(callback.value.Env());
  const auto done = Callback::open(callback);
  try {
    std::thread([done, work = std::move(task)] {
      try {
        done->post({work()});
      } catch (const Failure& failure) {
        done->post({.failure = failure});
      }
      done->close();
    }).detach();
  } catch (...) {
    done->close();
    throw;
  }
  return external(callback.value.Env(), Wait{done});
}

}  // namespace addon
