/// The library's structs as JavaScript values, shaped as index.d.ts says, and the other way.
#pragma once

#include "library.hpp"

namespace addon {

napi_value show(const Js& js, const char& name);
napi_value show(const Js& js, const tabq_bytes& text);
napi_value show(const Js& js, const tabq_item& item);
napi_value show(const Js& js, const tabq_turn& turn);
napi_value show(const Js& js, const tabq_status& status);
napi_value show(const Js& js, const tabq_setting& setting);
napi_value show(const Js& js, const tabq_repeat& repeat);
napi_value show(const Js& js, const tabq_next_result& next);
napi_value show(const Js& js, const tabq_dependent& dependent);
napi_value show(const Js& js, const tabq_broker& broker);

/// Calls `function(arguments..., &object)`, and shows the object. Null if there is none.
template <class T, class Function, class... Arguments>
napi_value fetch(const Js& js, Function function, const Arguments&... arguments) {
  Out<T> object;
  check(function(arguments..., object.place()));
  return object.get() != nullptr ? show(js, *object.get()) : js.null();
}

template <class T>
napi_value show_list(const Js& js, const tabq_list* list) {
  std::vector<napi_value> elements(list != nullptr ? list->count : 0);
  for (std::size_t i = 0; i < elements.size(); ++i)
    elements[i] = show(js, *static_cast<const T*>(list->at[i]));
  return js.array(elements);
}

/// The same for a list of T.
template <class T, class Function, class... Arguments>
napi_value fetch_list(const Js& js, Function function, const Arguments&... arguments) {
  Out<tabq_list> list;
  check(function(arguments..., list.place()));
  return show_list<T>(js, list.get());
}

/// An object's properties as attributes. Moving it keeps the pointers good.
class Attributes {
 public:
  explicit Attributes(const Given& given);
  [[nodiscard]] const tabq_attribute* data() const { return all_.data(); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }

 private:
  std::vector<std::pair<Text, Bytes>> kept_;
  std::vector<tabq_attribute> all_;
};

}  // namespace addon
