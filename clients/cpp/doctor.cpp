#include "tabq/doctor.hpp"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/fail.hpp"
#include "broker_program.hpp"
#include "shm/ring/state_dir.hpp"

namespace tabq {

bool Diagnosis::damaged() const {
  return std::ranges::any_of(findings, [](const Finding& finding) { return finding.level == "damaged"; });
}

Result<Diagnosis> diagnose(bool salvage, const Instance& instance) {
  return attempt([&] {
    const auto line = client::BrokerProgram(instance.broker_program)
                          .run(salvage ? "--salvage" : "--check", StateDir::resolve(instance.state_dir),
                               STDOUT_FILENO, Millis(-1));
    const auto report = nlohmann::json::parse(line.value_or(""), nullptr, false);
    if (!report.is_object()) fail(Code::no_broker, "tabqd gave no report; run tabqd --check to see why");
    Diagnosis diagnosis{report.at("version")};
    for (const auto& each : report.at("findings")) {
      diagnosis.findings.push_back(
          {each.at("level"), each.at("subject"), each.at("tab"), each.at("text"), each.at("fix")});
    }
    return diagnosis;
  });
}

}  // namespace tabq
