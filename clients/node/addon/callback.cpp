#include "callback.hpp"

#include <thread>
#include <utility>

#include "records.hpp"

namespace addon {

std::shared_ptr<Callback> Callback::open(const Argument& function) {
  auto callback = std::make_shared<Callback>();
  // Node frees the thread-safe function after this finalizer, whether or not it was released.
  const auto finalize = [callback](Napi::Env, void*, std::nullptr_t*) {
    const std::lock_guard lock(callback->mutex_);
    callback->function_.reset();
  };
  callback->function_ = Function::New(function.value.Env(), function.value.As<Napi::Function>(), "tabq", 0, 1,
                                      nullptr, finalize, static_cast<void*>(nullptr));
  return callback;
}

void Callback::deliver(Napi::Env env, Napi::Function function, std::nullptr_t*, Message* posted) {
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

void Callback::post(Message message) {
  const std::lock_guard lock(mutex_);
  if (!function_ || closed_) return;
  auto* posted = new Message(std::move(message));
  if (function_->NonBlockingCall(posted) == napi_ok) return;
  // Node is closing the function, which must not be used again.
  delete posted;
  function_.reset();
}

void Callback::close() {
  const std::lock_guard lock(mutex_);
  if (function_ && !std::exchange(closed_, true)) function_->Release();
}

void Callback::keep_alive(Napi::Env env, bool on) {
  const std::lock_guard lock(mutex_);
  if (function_) on ? function_->Ref(env) : function_->Unref(env);
}

Napi::Value run_task(const Argument& callback, std::function<MakeResult()> task) {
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
