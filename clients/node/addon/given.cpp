#include <cmath>

#include "js.hpp"

namespace addon {
namespace {

constexpr double largest_exact = 9007199254740991;

std::string utf8(const Given& given, std::string_view wanted) {
  std::size_t size = 0;
  if (napi_get_value_string_utf8(given.env, given.value, nullptr, 0, &size) != napi_ok) given.refuse(wanted);
  std::string text(size, '\0');
  ok(napi_get_value_string_utf8(given.env, given.value, text.data(), size + 1, &size));
  return text;
}

}  // namespace

void Given::refuse(std::string_view wanted) const {
  throw Problem{"", std::string(what) + " must be " + std::string(wanted)};
}

napi_valuetype Given::type() const {
  napi_valuetype kind = napi_undefined;
  ok(napi_typeof(env, value, &kind));
  return kind;
}

bool Given::absent() const { return type() == napi_undefined || type() == napi_null; }

bool Given::truth() const {
  bool flag = false;
  if (!absent() && napi_get_value_bool(env, value, &flag) != napi_ok) refuse("a boolean");
  return flag;
}

std::int64_t Given::number() const {
  double real = 0;
  if (napi_get_value_double(env, value, &real) != napi_ok) refuse("a number");
  if (!(real >= 0 && real <= largest_exact) || real != std::floor(real)) {
    throw Problem{"invalid", std::string(what) + " must be a whole number from 0"};
  }
  return static_cast<std::int64_t>(real);
}

std::int64_t Given::time() const {
  double real = 0;
  if (!absent() && napi_get_date_value(env, value, &real) != napi_ok) refuse("a Date");
  if (std::isnan(real)) throw Problem{"invalid", std::string(what) + " is an invalid Date"};
  return static_cast<std::int64_t>(real);
}

Bytes Given::bytes() const {
  napi_typedarray_type kind = napi_int8_array;
  std::size_t size = 0;
  void* data = nullptr;
  if (napi_get_typedarray_info(env, value, &kind, &size, &data, nullptr, nullptr) == napi_ok &&
      kind == napi_uint8_array) {
    return {.borrowed = std::string_view(size == 0 ? "" : static_cast<const char*>(data), size)};
  }
  return {utf8(*this, "a string or a Uint8Array")};
}

Text Given::text() const {
  std::string text = utf8(*this, "a string");
  if (text.find('\0') != std::string::npos) throw Problem{"invalid", std::string(what) + " holds a NUL"};
  return {std::move(text)};
}

std::vector<Given> Given::elements() const {
  std::uint32_t count = 0;
  if (napi_get_array_length(env, value, &count) != napi_ok) refuse("an array");
  std::vector<Given> all(count, *this);
  for (std::uint32_t i = 0; i < count; ++i) ok(napi_get_element(env, value, i, &all[i].value));
  return all;
}

void* Given::external() const {
  void* data = nullptr;
  ok(napi_get_value_external(env, value, &data));
  return data;
}

Given Given::operator[](const char* property) const {
  Given part{env, value, property};
  if (absent()) return part;
  if (type() != napi_object) refuse("an object");
  ok(napi_get_named_property(env, value, property, &part.value));
  return part;
}

}  // namespace addon
