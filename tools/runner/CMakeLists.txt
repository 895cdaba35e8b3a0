tabq_folder(PUBLIC base/os tools/agents tabq::client PRIVATE base/text tools/runner/scheduler Threads::Threads)
