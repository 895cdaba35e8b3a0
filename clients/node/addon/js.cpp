#include "js.hpp"

#include <exception>

namespace addon {
namespace {

using Classes = std::array<napi_ref, static_cast<std::size_t>(Class::count)>;

/// Calls a Node-API function whose last argument receives a value.
template <class Make, class... Arguments>
napi_value made_by(Make make, Arguments... arguments) {
  napi_value made = nullptr;
  ok(make(arguments..., &made));
  return made;
}

/// An exception that JavaScript has thrown already stays, as all of these calls then fail.
void raise(napi_env env, const Problem& problem) noexcept {
  try {
    if (problem.code.empty()) {
      napi_throw_type_error(env, "ERR_INVALID_ARG_TYPE", problem.message.c_str());
    } else {
      napi_throw(env, Js{env}.error(problem));
    }
  } catch (...) {
    napi_throw_error(env, nullptr, problem.message.c_str());
  }
}

napi_value enter(napi_env env, napi_callback_info info) {
  try {
    Call call{{env}};
    std::size_t count = call.arguments.size();
    void* function = nullptr;
    ok(napi_get_cb_info(env, info, &count, call.arguments.data(), nullptr, &function));
    return static_cast<const Function*>(function)->run(call);
  } catch (const Problem& problem) {
    raise(env, problem);
  } catch (const std::exception& error) {
    raise(env, {"system", error.what()});
  }
  return nullptr;
}

}  // namespace

void ok(napi_status status) {
  if (status != napi_ok) throw Problem{"system", "Node-API failed with status " + std::to_string(status)};
}

napi_value Js::null() const { return made_by(napi_get_null, env); }

napi_value Js::truth(bool value) const { return made_by(napi_get_boolean, env, value); }

napi_value Js::number(std::int64_t value) const { return made_by(napi_create_int64, env, value); }

napi_value Js::number_unless(std::int64_t value, std::int64_t none) const {
  return value == none ? null() : number(value);
}

napi_value Js::date(std::int64_t time) const {
  return time == 0 ? null() : made_by(napi_create_date, env, static_cast<double>(time));
}

napi_value Js::text(const char* value) const {
  return value == nullptr ? null() : made_by(napi_create_string_utf8, env, value, NAPI_AUTO_LENGTH);
}

napi_value Js::text(tabq_bytes value) const {
  return made_by(napi_create_string_utf8, env, value.data, value.size);
}

napi_value Js::payload(tabq_bytes value) const {
  constexpr std::size_t pooled_bytes = 4096;
  if (value.size < pooled_bytes) return made_by(napi_create_string_latin1, env, value.data, value.size);
  return made_by(napi_create_buffer_copy, env, value.size, value.data, nullptr);
}

napi_value Js::array(std::span<const napi_value> elements) const {
  napi_value made = made_by(napi_create_array_with_length, env, elements.size());
  for (std::uint32_t i = 0; i < elements.size(); ++i) ok(napi_set_element(env, made, i, elements[i]));
  return made;
}

napi_value Js::record(std::span<const Field> fields) const {
  napi_value made = made_by(napi_create_object, env);
  for (const Field& field : fields) {
    // Defined and not assigned, as a tag may be "__proto__".
    const napi_property_descriptor property{
        .utf8name = field.name, .value = field.value, .attributes = napi_default_jsproperty};
    ok(napi_define_properties(env, made, 1, &property));
  }
  return made;
}

napi_value Js::make(Class made, std::initializer_list<napi_value> arguments) const {
  void* classes = nullptr;
  ok(napi_get_instance_data(env, &classes));
  if (classes == nullptr) throw Problem{"system", "the addon is not loaded"};
  napi_ref kept = static_cast<Classes*>(classes)->at(static_cast<std::size_t>(made));
  return made_by(napi_new_instance, env, made_by(napi_get_reference_value, env, kept), arguments.size(),
                 arguments.begin());
}

napi_value Js::error(const Problem& problem) const {
  return make(Class::error, {text(problem.code.c_str()), text(problem.message.c_str())});
}

void keep_classes(const Given& classes) {
  Classes kept{};
  const auto given = classes.elements();
  for (std::size_t i = 0; i < kept.size(); ++i) {
    ok(napi_create_reference(classes.env, given.at(i).value, 1, &kept[i]));
  }
  const auto finalize = [](napi_env env, void* data, void*) {
    for (napi_ref each : *static_cast<Classes*>(data)) napi_delete_reference(env, each);
    delete static_cast<Classes*>(data);
  };
  ok(napi_set_instance_data(classes.env, new Classes(kept), finalize, nullptr));
}

void exported(napi_env env, napi_value exports, std::span<const Function> functions) {
  for (const Function& function : functions) {
    napi_value made = made_by(napi_create_function, env, function.name, NAPI_AUTO_LENGTH, enter,
                              const_cast<Function*>(&function));
    ok(napi_set_named_property(env, exports, function.name, made));
  }
}

}  // namespace addon
