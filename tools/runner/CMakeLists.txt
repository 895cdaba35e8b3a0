tabq_folder(PUBLIC tools/agents tabq::client PRIVATE tools/attach tools/runner/scheduler)
