/// The review as JSON, and the options by which another front end decides on what it showed. The panel's
/// server passes this JSON on, so tools/panel/server/v1/work/schemas.ts describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cli_common/tabs.hpp"
#include "tools/review/overview.hpp"
#include "tools/review/patch.hpp"

namespace tabq::cli {

inline constexpr Option version_option{"if-version", "V", "Exit 4 unless review --overview still gives V"};
inline constexpr Option workers_checkout_option{
    "workers-checkout", "", "Accept into the checkout where the workers ran, not this one"};

/// Whether --json or --if-version is given.
inline bool is_for_front_end(const Args& args) { return args.has(json_option) || args.has(version_option); }
/// The value of --if-version, or "" without it.
std::string shown_version(const Args& args);
/// The `directory` for runner::accept().
std::string accepting_directory(const Args& args);

/// Does review::decide() on the item that `args` name, and then print_done().
void decide(const Args& args, review::Decision decision, std::string_view text = {});
/// Returns the result of a decision, once any hub has it. A local one is on disk already.
template <class Done>
Done stored(Tab& tab, Done done) {
  if (hub_tabs() != nullptr) sync_tab(tab);
  return done;
}

/// Prints what happened, as JSON if `args` ask for that.
void print_done(const Args& args, const std::string& message);

/// The array of `review --json`.
void print_results_json(const std::vector<runner::ItemResult>& items);
void print_overview_json(const review::Overview& shown);
void print_text_json(const Turn& turn);
void print_patch_json(const std::vector<review::FilePatch>& files, const std::vector<std::string>& notes);

}  // namespace tabq::cli
