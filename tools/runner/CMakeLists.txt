tabq_folder(PUBLIC tools/agents tabq::client PRIVATE base/text base/os tools/runner/scheduler Threads::Threads)
