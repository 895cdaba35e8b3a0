# The Node that runs the agents. pi needs 22.19 or later, which many systems lack.
name: tabq-agents
channels:
  - conda-forge
dependencies:
  - nodejs =22.22.3
