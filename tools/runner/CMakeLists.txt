tabq_folder(PUBLIC tools/agents tabq::client PRIVATE tools/runner/scheduler)
