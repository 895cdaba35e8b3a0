#include "desktop.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "base/os/environment.hpp"

namespace tabq::runner {
namespace {

constexpr Millis desktop_timeout = std::chrono::seconds(10);

/// The arguments of Notify: the application, an id to replace, an icon, the title, the body, the counts of
/// actions and hints, and the expiry, where -1 is the server's default.
constexpr std::string_view notify_call =
    "exec busctl --user -- call org.freedesktop.Notifications /org/freedesktop/Notifications "
    "org.freedesktop.Notifications Notify 'susssasa{sv}i' "
    R"(tabq 0 utilities-terminal "$TABQ_TITLE" "$TABQ_BODY" 0 0 -1)";

bool has_session_bus() {
  if (!environment("DBUS_SESSION_BUS_ADDRESS").empty()) return true;
  const std::filesystem::path folder = environment("XDG_RUNTIME_DIR");
  std::error_code unreadable;
  return !folder.empty() && std::filesystem::is_socket(folder / "bus", unreadable);
}

/// Escapes `text`, since notification servers read the body (but not the title) as markup.
std::string as_markup(std::string_view text) {
  std::string markup(text);
  boost::replace_all(markup, "&", "&amp;");
  boost::replace_all(markup, "<", "&lt;");
  boost::replace_all(markup, ">", "&gt;");
  return markup;
}

}  // namespace

std::optional<Command::Spec> desktop_notification(std::string_view title, std::string_view text) {
  if (!has_session_bus()) return {};
  return Command::Spec{.script = std::string(notify_call),
                       .env = {"TABQ_TITLE=" + std::string(title), "TABQ_BODY=" + as_markup(text)},
                       .limit = desktop_timeout,
                       .detached = true};
}

}  // namespace tabq::runner
