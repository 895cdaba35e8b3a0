/// The calls on what a tab keeps besides its items. Values are checked before the lock is taken.
#include "shm/turns/settings.hpp"

#include "handle.hpp"
#include "shm/turns/repeats.hpp"
#include "tabq/settings.hpp"

namespace tabq {

using client::call;
using queue::Txn;

Result<std::string> check_setting(std::string_view name, std::string_view value) {
  return attempt([&] { return queue::clean_setting(name, value); });
}

std::vector<Setting> known_settings() { return queue::built_in_settings(); }

Result<std::vector<Setting>> Tab::settings() { return call<std::vector<Setting>>(*handle_, queue::settings); }

Result<std::string> Tab::setting(std::string_view name) {
  return call<std::string>(*handle_, [&](Txn& t) { return queue::describe_setting(t, name).value; });
}

Result<> Tab::set(std::string_view name, std::string_view value) {
  return attempt([&] {
    const auto clean = value == "default" ? std::nullopt : std::optional(queue::clean_setting(name, value));
    call<void>(*handle_, [&](Txn& t) { queue::set_setting(t, name, clean); }).value();
  });
}

Result<> Tab::set_defaults(const Attributes& defaults) {
  return attempt([&] {
    Attributes clean;
    for (const auto& [name, value] : defaults) clean[name] = queue::clean_setting(name, value);
    call<void>(*handle_, [&](Txn& t) { queue::set_defaults(t, clean); }).value();
  });
}

Result<Attributes> Tab::attributes() { return call<Attributes>(*handle_, queue::program_attributes); }

Result<> Tab::set_attribute(std::string_view tag, std::optional<std::string_view> value) {
  return call<void>(*handle_, [&](Txn& t) { queue::set_program_attribute(t, tag, value); });
}

Result<std::uint32_t> Tab::add_repeat(const Repeat& repeat) {
  return call<std::uint32_t>(*handle_, [&](Txn& t) { return queue::add_repeat(t, repeat); });
}

Result<std::vector<Repeat>> Tab::repeats() { return call<std::vector<Repeat>>(*handle_, queue::repeats); }

Result<> Tab::remove_repeat(std::uint32_t id) {
  return call<void>(*handle_, [&](Txn& t) { queue::remove_repeat(t, id); });
}

}  // namespace tabq
