// popup, web, bridge: each becomes a program of its own, which came with this tabq.
#include <unistd.h>

#include "tools/cli/command.hpp"
#include "tools/cli/parts.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"

namespace tabq::cli {
namespace {

constexpr Option on_stop_option{"on-stop", "", "Stay hidden, and appear when a turn ends"};
constexpr Option theme_option{"theme", "light|dark", "The colours (default: the desktop's)"};
constexpr Option port_option{"port", "PORT",
                             "The port on 127.0.0.1; 0 picks a free one (default: web.port, or 7421)"};
constexpr Option from_option{"from", "TOPIC", "Queue each sample of this topic"};
constexpr Option to_option{"to", "TOPIC", "Publish each item on this topic, and remove it"};
constexpr Option push_back_option{"push-back", "", "With --from: make publishers wait while the tab is full"};
constexpr Option max_items_option{"max-items", "N", "With --from: the tab is full at this many items"};

[[noreturn]] void missing(const std::string& message) { throw Failure(Code::system, message); }

Words with_options(Words words, const Args& args) {
  for (const auto& [name, value] : args.options) {
    const bool flag = name == on_stop_option.name || name == push_back_option.name;
    words.push_back("--" + std::string(name) + (flag ? "" : "=" + value));
  }
  return words;
}

/// The first python3 on PATH often lacks PyQt6, where the system's has it.
std::string python_with_qt() {
  Words pythons{own_folder() / "python3", "python3", "/usr/bin/python3"};
  if (const auto chosen = environment("TABQ_PYTHON"); !chosen.empty()) pythons = {chosen};
  for (const auto& python : pythons) {
    if (succeeds({python, "-c", "import sys; sys.path = [f for f in sys.path if f]; import PyQt6"}))
      return python;
  }
  missing("the popup needs Python with PyQt6, which " + printable(pythons.back()) +
          " lacks.\nRun apt install python3-pyqt6, or pip install PyQt6; TABQ_PYTHON can name the Python");
}

Exit popup(const Args& given) {
  const std::string python = python_with_qt();
  // -m would let a tabq.py in the user's folder stand in for the client.
  const std::string start = R"(
import sys
sys.path = [folder for folder in (sys.argv.pop(1), *sys.path) if folder]
import importlib.util, runpy
if not importlib.util.find_spec("tabq_popup"):
    sys.exit("tabq: the popup is not installed. It comes with tabq's wheel, its .deb and tools/install")
runpy.run_module("tabq_popup", run_name="__main__", alter_sys=True))";
  std::string path = find_part({"lib/tabq/python"}).value_or("");
  if (const auto library = find_part({"lib/libtabq.so"}); library && !path.empty()) {
    setenv("TABQ_LIBRARY", library->c_str(), 0);
  }
  Args args = given;
  args.options[tab_option.name] = open_or_create_tab(given).name();
  become(with_options({python, "-c", start, path}, args), "Python");
}

Exit web(const Args& args) {
  const auto server = find_part({"panel/server.cjs", "lib/tabq/panel/server.cjs"});
  if (!server) {
    missing(
        "the web panel is not installed. It comes with tabq's npm package and its .deb.\n"
        "To build it, run tools/install in tabq's checkout; it needs Node 18.18 or later, and npm");
  }
  become(with_options({"node", "--max-semi-space-size=4", *server}, args), "Node 18 or later");
}

Exit bridge(const Args& given) {
  if (given.operands[0] != "iceoryx") {
    refuse("there is no bridge " + in_quotes(given.operands[0]) + "; the only one is iceoryx");
  }
  if (given.number(max_items_option) == 0U) refuse("--max-items must be at least 1");
  const auto program = find_part({"lib/tabq/tabq-bridge-iceoryx"});
  if (!program) {
    missing(
        "the iceoryx bridge is not installed. It comes with tabq's .deb.\n"
        "To build it, install iceoryx 2 (libiceoryx-posh-dev, libacl1-dev and libcpptoml-dev), and run "
        "tools/install in tabq's checkout");
  }
  Args args = given;
  if (const auto name = named_tab(given)) args.options[tab_option.name] = *name;
  become(with_options({*program}, args), "the bridge");
}

}  // namespace

Commands part_commands() {
  return {
      {.name = "popup",
       .summary = "Open a small desktop window on a tab",
       .options = {tab_option, on_stop_option, theme_option},
       .details = "Needs Python with PyQt6. TABQ_PYTHON names the Python to use.",
       .examples = {"tabq popup", "tabq popup --on-stop &"},
       .run = popup},
      {.name = "web",
       .summary = "Serve the web panel and the HTTP API",
       .options = {port_option},
       .details = "It prints a link that holds the token, and listens on loopback only. Closing it changes\n"
                  "nothing. Needs Node 18 or later.",
       .examples = {"tabq web", "tabq web --port 8080"},
       .run = web},
      {.name = "bridge",
       .summary = "Carry an iceoryx topic into a tab, or a tab out to a topic",
       .operands = {"iceoryx", 1, 1},
       .options = {tab_option, from_option, to_option, push_back_option, max_items_option},
       .details =
           "A topic is SERVICE/INSTANCE/EVENT, and one sample is one item. iox-roudi must be running.\n"
           "Samples that are lost while the tab is full are counted on standard error.",
       .examples = {"tabq bridge iceoryx -t frames --from camera/front/image",
                    "tabq bridge iceoryx -t orders --to robot/arm/move"},
       .run = bridge},
  };
}

}  // namespace tabq::cli
