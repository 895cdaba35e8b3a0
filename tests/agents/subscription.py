"""A mock model that acts as a subscription: it gives Claude Code its limit in the response headers."""

import contextlib
import json
import os
import threading

from agents import mock_model


class Subscription(mock_model.Handler):
    def limit_headers(self, _):
        limit = {"status": "rejected", "representative-claim": "five_hour", "reset": self.server.reset}
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}


@contextlib.contextmanager
def serving(reset):
    """`reset` is when a limit lifts, in seconds since 1970. Tests may change it on the server."""
    server = mock_model.Server(0, os.devnull)
    server.RequestHandlerClass = Subscription
    server.reset = reset
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def log_in(home, model):
    oauth = {
        "accessToken": "dummy-token-for-the-mock-server",
        "expiresAt": (model.reset + 86_400) * 1000,
        "scopes": ["user:inference"],
        "subscriptionType": "max",
    }
    env = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}", "ANTHROPIC_API_KEY": ""}
    (home / ".claude").mkdir()
    (home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": oauth}))
    (home / ".claude/settings.json").write_text(
        json.dumps({"env": env, "permissions": {"defaultMode": "default"}})
    )
