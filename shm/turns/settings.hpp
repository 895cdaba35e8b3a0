/// A tab's attributes, and the settings among them. Views of them last until the attributes change.
///
/// A setting is the tab's attribute of that name, or else the entry in its attribute `defaults`, or else the
/// owner's default (for timings), or else the built-in one.
#pragma once

#include "shm/queue/attributes.hpp"
#include "shm/queue/store.hpp"

namespace tabq::queue {

/// The command that the runner last ran in the tab.
inline constexpr std::string_view last_command_tag = "x.run.command";

/// The value as it is stored, or Code::invalid. It may read the time zone's file, so hold no lock.
std::string clean_setting(std::string_view name, std::string_view value);
/// These two take clean values. No value is the default.
void set_setting(Txn& t, std::string_view name, std::optional<std::string_view> value);
void set_defaults(Txn& t, const Attributes& defaults);
/// Takes away the value that is in force, whether it is the tab's own or a default.
void use_up_setting(Txn& t, std::string_view name);

std::vector<Setting> built_in_settings();
Setting describe_setting(const Txn& t, std::string_view name);
std::vector<Setting> settings(const Txn& t);

Timings timings(const Txn& t);
std::string_view text_setting(const Txn& t, std::string_view name);
/// 0 for off.
u32 count_setting(const Txn& t, std::string_view name);
/// The fallback's text, or empty.
std::string_view fallback_text(const Txn& t);

}  // namespace tabq::queue
