tabq_folder(PUBLIC base/os tools/term/screen
            PRIVATE tools/agents/terminal/status ${tabq_fmt})
