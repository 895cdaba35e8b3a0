tabq_test(workspace_test
          SOURCES agent_actions_test.cpp commit_test.cpp keep_test.cpp rebase_test.cpp repository_test.cpp setup_test.cpp
                  submodule_test.cpp user_settings_test.cpp
          LIBRARIES tabq_tools_runner_git_workspace GTest::gmock)
