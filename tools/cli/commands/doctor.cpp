// doctor: shows what tabqd finds in the instance.
#include "tabq/doctor.hpp"

#include <fmt/format.h>

#include "tools/cli/command.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli_common/output.hpp"

namespace tabq::cli {
namespace {

constexpr Option salvage_option{"salvage", "", "Recover what can be recovered of each damaged tab"};

Finding check_versions(const std::string& broker_version) {
  const std::string text = "tabq " TABQ_VERSION ", tabqd " + printable(broker_version);
  if (broker_version == TABQ_VERSION) return {"ok", "versions", "", text};
  return {"warning", "versions", "", text, "install both from one release, and check TABQ_BROKER"};
}

void print_finding(const Finding& finding) {
  const Style style = finding.level == "damaged"   ? Style::red
                      : finding.level == "warning" ? Style::yellow
                                                   : Style::green;
  print(fmt::format("{} {}{}: {}\n", styled(fmt::format("{:8}", finding.level), style), finding.subject,
                    finding.tab.empty() ? "" : " of " + in_quotes(finding.tab), finding.text));
  if (!finding.fix.empty()) print(fmt::format("{:8} fix: {}\n", "", finding.fix));
}

Exit doctor(const Args& args) {
  Diagnosis diagnosis = diagnose(args.has(salvage_option)).value();
  diagnosis.findings.insert(diagnosis.findings.begin(), check_versions(diagnosis.broker_version));
  if (args.has(json_option)) {
    print(to_json(diagnosis));
  } else {
    for (const Finding& finding : diagnosis.findings) print_finding(finding);
  }
  return diagnosis.damaged() ? Exit::failed : Exit::done;
}

}  // namespace

Commands doctor_commands() {
  return {
      {.name = "doctor",
       .summary = "Check the directories, the broker and every tab, and say how to mend them",
       .options = {salvage_option, json_option},
       .details = "Exits 0 unless something is damaged. --salvage keeps each damaged journal beside its new\n"
                  "one, and says what was lost.",
       .examples = {"tabq doctor", "tabq doctor --salvage"},
       .run = doctor},
  };
}

}  // namespace tabq::cli
