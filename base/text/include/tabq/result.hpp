/// How tabq reports failure: every call that can fail returns a Result.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

namespace tabq {

/// The kind of a failure. Later releases may add kinds.
enum class Code : std::uint8_t {
  invalid = 1,  ///< Bad text, name, setting or argument, or one past its size limit.
  not_found,    ///< No such tab or item, or the tab was dropped.
  conflict,     ///< Changed since the caller read it, an active item, a second owner, or not the owner.
  full,         ///< A limit on items, bytes, clients, views or tabs.
  no_space,     ///< The file system of the shared memory is full.
  busy,         ///< The broker, or a process that has the tab locked, is suspended or stuck.
  timeout,      ///< The broker or the disk did not answer in time.
  refused,      ///< Another version, user, host or namespace, or an unsafe directory.
  damaged,      ///< A tab's shared memory or journal is corrupt.
  lost,         ///< The tab was rebuilt from its journal without this handle's unsynced changes.
  disk,         ///< The journal could not be written.
  no_broker,    ///< No broker runs, and none was or could be started.
  system,       ///< Any other failure of the operating system.
};

struct Error {
  Code code;
  std::string message;  ///< What failed, on what, and what to do. Safe to print on a terminal.
};

/// An Error as an exception. The library throws one to its caller only from Result::value().
class Failure : public std::runtime_error {
 public:
  Failure(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  explicit Failure(const Error& error) : Failure(error.code, error.message) {}
  [[nodiscard]] Code code() const noexcept { return code_; }
  [[nodiscard]] Error error() const { return {code_, what()}; }

 private:
  Code code_;
};

/// A value or an Error. Test ok() first, or call value() to have a Failure thrown.
/// There is no conversion to bool, which in a Result<bool> would be mistaken for the value.
template <class T = void>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  [[nodiscard]] bool ok() const noexcept { return state_.index() == 0; }
  [[nodiscard]] const Error& error() const { return std::get<1>(state_); }
  T& value() & { return ok() ? std::get<0>(state_) : throw Failure(error()); }
  [[nodiscard]] const T& value() const& { return ok() ? std::get<0>(state_) : throw Failure(error()); }
  T value() && { return std::move(value()); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  [[nodiscard]] bool ok() const noexcept { return !error_; }
  [[nodiscard]] const Error& error() const { return error_.value(); }
  void value() const {
    if (error_) throw Failure(*error_);
  }

 private:
  std::optional<Error> error_;
};

}  // namespace tabq
