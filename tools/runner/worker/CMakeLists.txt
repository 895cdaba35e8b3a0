tabq_folder(PUBLIC tabq::client PRIVATE tools/agents/drivers tools/runner/recovery tools/runner/scheduler)
