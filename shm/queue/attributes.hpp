/// The attributes of a tab as a whole, stored in one block in the format of tags.hpp.
/// Settings and repeats (shm/turns) are stored here too.
#pragma once

#include <optional>

#include "txn.hpp"

namespace tabq::queue {

/// The attribute with the directory that the tab belongs to.
inline constexpr std::string_view root_tag = "root";

std::optional<std::string_view> tab_attribute(const Txn& t, std::string_view tag);
/// Sets an attribute, or removes it if there is no `value`. Commits only if that changes anything.
void set_tab_attribute(Txn& t, std::string_view tag, std::optional<std::string_view> value);

/// The attributes of Tab::attributes(). They are stored with the prefix "x.", unlike tabq's own.
Attributes program_attributes(const Txn& t);
void set_program_attribute(Txn& t, std::string_view tag, std::optional<std::string_view> value);

}  // namespace tabq::queue
