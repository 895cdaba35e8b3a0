"""What each provider's API answers when a request fails, in the shapes and lengths that users meet."""

import time

REQUEST_ID = "req_011CTq4296xLmBfYh3Zr8WnE"  # Contains "429", as some real ids do.
ORGANIZATION = "3f0c7a52-9b1e-4d68-a2c4-5e7f81b6d903"
RESET_S = 2 * 3600  # A spent quota lifts after this time.
RETRY_S = 2  # A rate limit lifts after this time.
# The HTTP status of each fault that a prompt asks for by name.
STATUSES = {"QUOTA": 429, "OVERFLOW": 400, "NOCREDIT": 400, "BADKEY": 400}


def anthropic(fault, status):
    kind, message = {
        "OVERFLOW": ("invalid_request_error", "prompt is too long: 204290 tokens > 200000 maximum"),
        "NOCREDIT": (
            "invalid_request_error",
            "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to "
            "upgrade or purchase credits.",
        ),
        400: ("invalid_request_error", "messages.1.content.0: Input should be a valid dictionary or object"),
        401: ("authentication_error", "invalid x-api-key"),
        429: (
            "rate_limit_error",
            f"This request would exceed the rate limit for your organization ({ORGANIZATION}) of 30,000 "
            "input tokens per minute. For details, refer to: https://docs.claude.com/en/api/rate-limits. "
            "You can see the response headers for current usage. Please reduce the prompt length or the "
            "maximum tokens requested, or try again later.",
        ),
        529: ("overloaded_error", "Overloaded"),
    }.get(status if fault == "QUOTA" else fault, ("api_error", "Internal server error"))
    return {"type": "error", "error": {"type": kind, "message": message}, "request_id": REQUEST_ID}


def openai(fault, status):
    kind, code, message = {
        "OVERFLOW": (
            "invalid_request_error",
            "context_length_exceeded",
            "This model's maximum context length is 200000 tokens. However, your messages resulted in "
            "204290 tokens. Please reduce the length of the messages.",
        ),
        "QUOTA": (
            "insufficient_quota",
            "insufficient_quota",
            "You exceeded your current quota, please check your plan and billing details. For more "
            "information on this error, read the docs: "
            "https://platform.openai.com/docs/guides/error-codes/api-errors.",
        ),
        400: ("invalid_request_error", "invalid_type", "Invalid type for 'tools': expected an array."),
        401: ("invalid_request_error", "invalid_api_key", "Incorrect API key provided: dummy-ke****rver."),
        429: (
            "tokens",
            "rate_limit_exceeded",
            "Rate limit reached for mock-model in organization org-Xq7LmB2fYh3Zr8WnE5tKd9Vc on tokens per "
            "min (TPM): Limit 30000, Used 28431, Requested 2236. Please try again in 1.334s. Visit "
            "https://platform.openai.com/account/rate-limits to learn more.",
        ),
    }.get(fault, ("server_error", None, "The server had an error while processing your request."))
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def chatgpt(fault, status):
    """The server behind a Codex subscription. Codex words the message itself, from the plan and the time."""
    if fault != "QUOTA":
        return openai(fault, status)
    return {
        "error": {
            "type": "usage_limit_reached",
            "message": "The usage limit has been reached",
            "plan_type": "plus",
            "resets_at": int(time.time()) + RESET_S,
            "resets_in_seconds": RESET_S,
        }
    }


def google(fault, status):
    if status != 429:
        name, message = {
            "OVERFLOW": (
                "INVALID_ARGUMENT",
                "The input token count (1204290) exceeds the maximum number of tokens allowed (1048576).",
            ),
            400: ("INVALID_ARGUMENT", "Request contains an invalid argument."),
            "BADKEY": ("INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
            401: ("UNAUTHENTICATED", "Request had invalid authentication credentials."),
            404: ("NOT_FOUND", "Requested entity was not found."),
            503: ("UNAVAILABLE", "The model is overloaded. Please try again later."),
        }.get(fault, ("INTERNAL", "An internal error has occurred. Please retry."))
        return {"error": {"code": status, "message": message, "status": name}}
    metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
    period, allowed = ("Day", 250) if fault == "QUOTA" else ("Minute", 10)
    violation = {
        "quotaMetric": metric,
        "quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier",
        "quotaDimensions": {"location": "global", "model": "gemini-2.5-flash"},
        "quotaValue": str(allowed),
    }
    return {
        "error": {
            "code": 429,
            "message": "You exceeded your current quota, please check your plan and billing details. For "
            "more information on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits.\n"
            f"* Quota exceeded for metric: {metric}, limit: {allowed}\nPlease retry in 2.074824224s.",
            "status": "RESOURCE_EXHAUSTED",
            "details": [
                {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
                {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "2s"},
            ],
        }
    }


def provider_of(path):
    providers = {"/messages": anthropic, "/responses": chatgpt, "/chat/": openai}
    return next((provider for part, provider in providers.items() if part in path), google)


def answer(path, fault):
    """The status and the body for a fault, which is a status or a word of STATUSES."""
    provider = provider_of(path)
    if fault == "BADKEY" and provider is not google:
        fault = 401
    status = STATUSES.get(fault, fault)
    return status, provider(fault, status)


def limit_headers(path, fault):
    """The headers that say when a 429 lifts. Google says so in the body. OpenAI's quota has no end."""
    provider = provider_of(path)
    wait_s = RESET_S if fault == "QUOTA" else RETRY_S
    reset = int(time.time()) + wait_s
    if provider is anthropic:
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(reset))
        return {"retry-after": wait_s, "anthropic-ratelimit-input-tokens-reset": stamp}
    if provider is chatgpt and fault == "QUOTA":
        window = {"used-percent": 100, "window-minutes": 300, "reset-at": reset}
        return {f"x-codex-primary-{name}": value for name, value in window.items()}
    if provider is google or fault == "QUOTA":
        return {}
    return {"retry-after": wait_s, "x-ratelimit-reset-tokens": f"{wait_s}s"}
