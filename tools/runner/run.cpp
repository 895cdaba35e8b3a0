#include <fcntl.h>

#include <filesystem>

#include "base/os/process.hpp"
#include "base/text/fail.hpp"
#include "runner.hpp"
#include "tools/agents/terminal/plan.hpp"
#include "tools/agents/terminal/profiles/command_line.hpp"
#include "tools/agents/terminal/relay.hpp"
#include "tools/attach/run_record.hpp"

namespace tabq::runner {
namespace {

void enter_directory(const std::string& directory) {
  if (chdir(directory.c_str()) < 0) fail_errno("enter the agent's directory", directory, Code::invalid);
  setenv("PWD", directory.c_str(), 1);
}

OwnOptions runner_ownership(const agents::Profile& profile, const agents::Strings& command) {
  OwnOptions options = agents::ownership_of(profile);
  options.runs_conditions = true;
  options.shell = agents::CommandLine(command).is_interactive_shell(command);
  return options;
}

struct Run {
  Tab& tab;
  const RunOptions& options;
  const attach::RunCommand& recipe;
  const agents::Profile& profile;
  Fd recording;
  std::vector<attach::FrameSocket> guests;
  std::string trouble;

  /// The tab is owned, and is given up before this returns.
  attach::ExitStatus play() {
    const bool on_terminal = !options.on_detached && term::Terminal::present();
    auto plan = agents::plan_run(profile, recipe.argv, tab);
    if (term::Terminal::present()) plan.launch.size = term::Terminal::size();
    if (on_terminal) plan.launch.settings = term::Terminal::settings();
    if (!on_terminal) plan.launch.env.emplace_back("TERM=xterm-256color");
    agents::Agent agent(plan.launch);
    term::SignalPipe signals;

    Link link(tab, runner_ownership(profile, recipe.argv));
    attach::RunRecord runs(tab);
    const auto earlier_output = attach::output_to_carry_over(tab, runs);
    runs.prepare();
    attach::Listener door(runs.socket_path());
    runs.begin(recipe);
    if (!options.command.empty()) runs.set_starts({});

    agents::Driver driver(profile, agent, link, plan);
    driver.prepend_scrollback(earlier_output);
    attach::KeptOutput kept(runs, driver.screen());
    std::optional<agents::Recorder> recorder;
    if (recording.get() >= 0) recorder.emplace(std::move(recording), driver.screen().size());
    attach::Viewers audience(driver, tab.name(), door, on_terminal);
    audience.set_compose_key(link.compose_key());
    if (options.on_detached) options.on_detached();
    const auto ending =
        agents::Relay(agent, link, driver, audience, signals, kept, recorder ? &*recorder : nullptr).run();

    guests = audience.close_all(Instant::clock::now());
    if (const auto why = recorder ? recorder->finish() : ""; !why.empty()) {
      trouble = "the recording is incomplete: " + why;
    }
    try {
      kept.finish(ending);
      runs.end(ending);
    } catch (const Failure& failure) {
      trouble = failure.what();
    }
    return ending;
  }
};

}  // namespace

RunResult run(Tab& tab, const RunOptions& options) {
  // The recording's path is relative to where the user is, and the profile's to the agent's directory.
  const auto record = options.record.empty() ? "" : std::filesystem::absolute(options.record).string();
  auto recipe = options.command.empty()
                    ? attach::RunRecord(tab).command()
                    : attach::RunCommand{options.command, std::filesystem::current_path()};
  if (options.command.empty()) enter_directory(recipe.directory);
  if (!options.profile.empty()) recipe.profile = options.profile;
  const auto profile = agents::choose_profile(recipe.profile, recipe.argv);

  tab.own(runner_ownership(profile, recipe.argv)).value();
  try {
    Run run{tab, options, recipe, profile, record.empty() ? Fd() : agents::Recorder::create(record)};
    const auto ending = run.play();
    attach::send_exit(std::move(run.guests), ending);
    return {ending.status, run.trouble};
  } catch (const Failure&) {
    (void)tab.disown();
    throw;
  }
}

int detach(const std::function<int(const std::function<void()>& ready)>& work) {
  // Whoever waits for the end of a pipe that this process inherited must not wait for the agent.
  closefrom(STDERR_FILENO + 1);
  Pipe ready;
  const pid_t child = checked(fork(), "start a background process");
  if (child == 0) {
    setsid();
    return work([&] {
      const Fd null = Fd::try_open("/dev/null", O_RDWR);
      for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null.get(), fd);
      checked(write(ready.write_end.get(), "", 1), "leave the foreground");
    });
  }
  ready.write_end = Fd();
  if (char byte = 0; TEMP_FAILURE_RETRY(read(ready.read_end.get(), &byte, 1)) == 1) return 0;
  return wait_exit(child).value_or(0);
}

}  // namespace tabq::runner
