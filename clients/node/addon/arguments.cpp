#include "arguments.hpp"

#include <cmath>

namespace addon {

void Argument::expect(bool ok, const char* type) const {
  if (!ok) throw Failure{"", std::string(what) + " must be " + type};
}

bool Argument::absent() const {
  const napi_valuetype type = value.Type();
  return type == napi_undefined || type == napi_null;
}

bool Argument::boolean() const {
  if (absent()) return false;
  expect(value.IsBoolean(), "a boolean");
  return value.As<Napi::Boolean>();
}

std::int64_t Argument::number() const {
  constexpr double max_safe_integer = 9007199254740991;
  expect(value.IsNumber(), "a number");
  const double real = value.As<Napi::Number>();
  if (!(real >= 0 && real <= max_safe_integer) || real != std::floor(real))
    throw Failure{"invalid", std::string(what) + " must be a whole number from 0"};
  return static_cast<std::int64_t>(real);
}

std::int64_t Argument::time() const {
  if (absent()) return 0;
  expect(value.IsDate(), "a Date");
  const double real = value.As<Napi::Date>();
  if (std::isnan(real)) throw Failure{"invalid", std::string(what) + " is an invalid Date"};
  return static_cast<std::int64_t>(real);
}

Bytes Argument::bytes() const {
  // Napi::Uint8Array would take three calls for this one, and a push would be slower.
  napi_typedarray_type type = napi_int8_array;
  std::size_t size = 0;
  void* data = nullptr;
  napi_get_typedarray_info(value.Env(), value, &type, &size, &data, nullptr, nullptr);
  if (type == napi_uint8_array)
    return {.borrowed = std::string_view(size == 0 ? "" : static_cast<const char*>(data), size)};
  expect(value.IsString(), "a string or a Uint8Array");
  return {value.As<Napi::String>()};
}

CString Argument::text() const {
  expect(value.IsString(), "a string");
  std::string text = value.As<Napi::String>();
  if (text.find('\0') != std::string::npos) throw Failure{"invalid", std::string(what) + " holds a NUL"};
  return {std::move(text)};
}

std::vector<Argument> Argument::elements() const {
  expect(value.IsArray(), "an array");
  std::vector<Argument> all(value.As<Napi::Array>().Length(), *this);
  for (std::uint32_t i = 0; i < all.size(); ++i)
    all[i].value = run_js(napi_get_element, value.Env(), value, i);
  return all;
}

Argument Argument::operator[](const char* property) const {
  if (absent()) return {value, property};
  expect(value.Type() == napi_object, "an object");
  return {run_js(napi_get_named_property, value.Env(), value, property), property};
}

Attributes::Attributes(const Argument& given) {
  if (given.absent()) return;
  given.expect(given.value.Type() == napi_object, "an object");
  const Argument names{run_js(napi_get_property_names, given.value.Env(), given.value), "a tag"};
  for (const Argument& name : names.elements()) {
    CString tag = name.text();
    const Bytes value = given[tag].bytes();
    // A copy, as the next property's getter could detach the array.
    strings_.emplace_back(std::move(tag), std::string(value.data(), value.size()));
  }
  for (const auto& [tag, value] : strings_) all_.push_back({tag, {value.data(), value.size()}});
}

}  // namespace addon
