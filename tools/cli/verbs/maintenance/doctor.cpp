// tabq doctor: prints the findings of tabqd --check.
#include "tabq/doctor.hpp"
#include "tools/cli/command_line/verb.hpp"
#include "tools/cli/support/json.hpp"

namespace tabq::cli::doctor_verb {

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

Exit run(const Args& args) {
  Diagnosis diagnosis = diagnose(args.has(salvage_option)).value();
  diagnosis.findings.insert(diagnosis.findings.begin(), check_versions(diagnosis.broker_version));
  if (args.has(json_option)) {
    print(to_json(diagnosis));
  } else {
    for (const Finding& finding : diagnosis.findings) print_finding(finding);
  }
  return diagnosis.damaged() ? Exit::failed : Exit::done;
}

const Registration verb(
    "doctor", {Group::maintenance, 10}, run,
    {.summary = "Check the installation and every tab, and say how to fix problems",
     .options = {salvage_option, json_option},
     .details = "Exits 0 unless something is damaged. --salvage keeps each damaged journal (the file of a\n"
                "tab) beside its new one, and says what was lost.",
     .examples = {"tabq doctor", "tabq doctor --salvage"}});

}  // namespace tabq::cli::doctor_verb
