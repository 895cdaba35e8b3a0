/// JavaScript values from C++. A failure is a thrown Problem, which `exported` turns into a JavaScript error.
#pragma once

#define NAPI_VERSION 8
#include <node_api.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabq.h"

namespace addon {

struct Problem {
  std::string code;  ///< Empty for a TypeError.
  std::string message;
};

/// Throws unless Node-API succeeded.
void ok(napi_status status);

/// Bytes for the length of a call: those of a Uint8Array in place, or a string's as UTF-8.
struct Bytes {
  std::string encoded;
  std::optional<std::string_view> borrowed;

  [[nodiscard]] const char* data() const { return borrowed ? borrowed->data() : encoded.data(); }
  [[nodiscard]] std::size_t size() const { return borrowed ? borrowed->size() : encoded.size(); }
};

/// A C string that may be NULL.
struct Text {
  std::optional<std::string> value;
  operator const char*() const { return value ? value->c_str() : nullptr; }
};

/// An argument, or a part of one. `what` names it in errors.
struct Given {
  napi_env env;
  napi_value value;
  const char* what;

  [[nodiscard]] napi_valuetype type() const;
  /// Undefined or null.
  [[nodiscard]] bool absent() const;
  [[nodiscard]] bool truth() const;
  /// A whole number from 0.
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] std::int64_t number_or(std::int64_t otherwise) const {
    return absent() ? otherwise : number();
  }
  /// A Date, or 0 if absent.
  [[nodiscard]] std::int64_t time() const;
  [[nodiscard]] Bytes bytes() const;
  [[nodiscard]] Text text() const;
  [[nodiscard]] Text text_or_null() const { return absent() ? Text{} : text(); }
  [[nodiscard]] std::vector<Given> elements() const;
  [[nodiscard]] void* external() const;
  /// Absent if this is.
  Given operator[](const char* property) const;
  [[noreturn]] void refuse(std::string_view wanted) const;
};

struct Field {
  const char* name;
  napi_value value;
};

/// The classes that lib/native.js hands over.
enum class Class : std::uint8_t { error, item, turn, count };

/// Makes values.
struct Js {
  napi_env env;

  [[nodiscard]] napi_value null() const;
  [[nodiscard]] napi_value truth(bool value) const;
  [[nodiscard]] napi_value number(std::int64_t value) const;
  [[nodiscard]] napi_value number_unless(std::int64_t value, std::int64_t none) const;
  /// Null for 0.
  [[nodiscard]] napi_value date(std::int64_t time) const;
  /// Null for NULL.
  [[nodiscard]] napi_value text(const char* value) const;
  [[nodiscard]] napi_value text(tabq_bytes value) const;
  /// A Buffer, or few bytes as a Latin-1 string: JavaScript makes a Buffer of that from its pool, much
  /// faster.
  [[nodiscard]] napi_value payload(tabq_bytes value) const;
  [[nodiscard]] napi_value array(std::span<const napi_value> elements) const;
  [[nodiscard]] napi_value record(std::span<const Field> fields) const;
  [[nodiscard]] napi_value object(std::initializer_list<Field> fields) const { return record(fields); }
  [[nodiscard]] napi_value make(Class made, std::initializer_list<napi_value> arguments) const;
  [[nodiscard]] napi_value error(const Problem& problem) const;

  /// Keeps `owned` until the value is collected, or its thread ends.
  template <class T>
  [[nodiscard]] napi_value external(T owned) const {
    const auto finalize = [](napi_env, void* data, void*) { delete static_cast<T*>(data); };
    napi_value made = nullptr;
    ok(napi_create_external(env, new T(std::move(owned)), finalize, nullptr, &made));
    return made;
  }
};

/// One call from JavaScript.
struct Call : Js {
  std::array<napi_value, 4> arguments{};
  [[nodiscard]] Given operator()(std::size_t index, const char* what) const {
    return {env, arguments.at(index), what};
  }
};

struct Function {
  const char* name;
  napi_value (*run)(const Call& call);  ///< Returns nullptr for undefined.
};

/// Adds the functions to `exports`. They must live for ever.
void exported(napi_env env, napi_value exports, std::span<const Function> functions);
/// Remembers the classes for this thread, from an array in the order of Class.
void keep_classes(const Given& classes);

}  // namespace addon
