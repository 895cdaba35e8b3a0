"""The screens to record of each agent, as (keys, what to wait for, label).

A label is "VERDICT: scene", where VERDICT is what `tabq inspect` must say. Other steps are not recorded.
"""

DOWN = "\x1b[B"
ESC, UP, HOME, END, BACKSPACE, CLEAR, ENTER = "\x1b", "\x1b[A", "\x1b[H", "\x1b[F", "\x7f", "\x03", "\r"
MODEL_PICKER = {"opencode": "/models"}
READY = {
    "claude": b"state=idle",
    "codex": b"state=idle",
    "pi": "mock-model",
    "gemini": "Type your message",
    "opencode": "Ask anything",
}
TRUST = {
    "claude": b"state=blocked",
    "codex": b"state=blocked",
    "pi": "Trust project folder?",
    "gemini": "Do you trust",
}
ERRORS = {"claude": "valid dictionary", "gemini": "invalid argument"}
PLACEHOLDERS = {
    "codex": "Ask Codex to do anything",
    "gemini": "  Type your message or @path/to/file",
    "opencode": 'Ask anything… "Fix broken tests"',
}


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


def submit(text, wanted, label):
    yield paste(text), None, None
    yield ENTER, wanted, label


def basics(name):
    """The scenes that are also recorded under other kinds of terminal."""
    home = "\x01" if name == "opencode" else HOME
    yield "", READY[name], "empty: start"
    yield "fix th", None, "draft: one line"
    yield home, None, "draft: cursor at Home"
    yield CLEAR, None, None
    yield from submit("check the permissions", "mock reply", "empty: idle")
    yield MODEL_PICKER.get(name, "/model"), None, "draft: slash menu"
    yield ENTER, None, "picker: model"
    yield ESC, None, "empty: picker closed"


def drafts(name):
    home = "\x01" if name == "opencode" else HOME
    for keys, label in (
        ("f" + home, "one letter under the cursor"),
        (paste("one\ntwo"), "two lines"),
        ("one\n\n", "cursor on a blank last row"),
        ("\n\nbelow" + UP + UP, "two blank rows first"),
        (paste("a long line of text\n" * 70), "folded paste"),
        ("row\n" * 40, "taller than the box"),
        (PLACEHOLDERS.get(name, "Try this") + home, "the placeholder's words"),
    ):
        yield keys, None, f"draft: {label}"
        yield CLEAR, None, None
    yield "!", None, "unknown: shell mode" if name == "opencode" else "draft: shell mode"
    yield ESC if name == "gemini" else BACKSPACE, None, None
    yield UP, None, "draft: recalled"
    yield CLEAR, None, None


def panels(name):
    """The agent's pickers and panels, such as history search and status."""
    for keys, label, way_out in {
        "claude": [
            ("\x12", "picker: history search", ESC),
            ("\x0f", "unknown: transcript", "\x0f"),
            ("/status", "picker: status panel", ESC),
            ("/resume", "picker: conversations", ESC),
        ],
        "codex": [
            ("\x12", "picker: history search", ESC),
            ("\x14", "empty: transcript above the box", "q"),
            ("/status", "empty: status above the box", ""),
            ("/resume", "picker: conversations", ESC),
        ],
        "pi": [
            ("/tree", "draft: transcript search", ESC),
            ("/settings", "picker: settings", ESC),
            ("/session", "empty: status above the box", ""),
            ("/resume", "picker: conversations", ESC),
        ],
        "gemini": [
            ("\x12", "draft: history search", ESC),
            ("/settings", "picker: settings", ESC),
            ("/about", "empty: status above the box", ""),
            ("/resume", "picker: conversations", ESC),
        ],
        "opencode": [
            ("\x10", "picker: commands", ESC),
            ("/timeline", "picker: transcript", ESC),
            ("/agents", "picker: agents view", ESC),
            ("/status", "picker: status panel", ESC),
            ("/sessions", "picker: conversations", ESC),
        ],
    }[name]:
        yield from submit(keys, None, label) if keys.startswith("/") else [(keys, None, label)]
        yield way_out, None, None


def turns(name):
    yield from submit("SLOW60", "word0" if name != "claude" else b"state=working", "empty: working")
    if name == "opencode":
        yield ESC, None, None
    yield ESC, None, "empty: interrupted"
    if name != "pi":
        yield from submit("TOOL", "made-by-tool", "dialog: permission")
        yield ESC, None, None
    if name not in ("pi", "codex"):
        yield from submit("ASKQ", "Which colour?", "dialog: question")
        yield DOWN + DOWN, None, "dialog: question, on the free-text choice"
        yield "teal", None, "dialog: question, with free text"
        yield UP, None, None
        yield ESC, None, None
    yield from submit("ERR400", ERRORS.get(name, "Invalid type"), "empty: error")


def decorations():
    """What Claude Code draws in and around the rules of its box."""
    yield "", READY["claude"], None
    for command, label in (
        ("/rename fix", "a short name"),
        ("/color cyan", "a coloured name"),
        ("/rename " + "x" * 59, "a name that nearly fills the rule"),
        ("/rename " + "port the parser and its tests " * 6, "a name that is cut short"),
        ("/rename " + "日本語の名前 " * 12, "a name of wide characters"),
        ("/rename ↑ 3 more ─ ❯ " + "🚀 launch " * 9, "a name with the box's own marks"),
    ):
        yield from submit(command, None, f"empty: {label}")
        yield "fix th" + HOME, None, f"draft: under {label}"
        yield CLEAR, None, None
    yield "row\n" * 40, None, "draft: taller than the box, under a name"
    yield CLEAR, None, None
    yield UP, None, "draft: recalled, under a name"
    yield CLEAR, None, None
    for mode in ("first", "second"):
        yield "\x1b[Z", None, f"empty: the {mode} other permission mode"


def everything(name):
    yield from basics(name)
    yield "\x1b[O", None, "empty: unfocused"
    yield "\x1b[Ifix th\x1b[O", None, "draft: unfocused"
    yield "\x1b[I" + CLEAR, None, None
    yield from drafts(name)
    yield from panels(name)
    yield from turns(name)
    if name == "claude":
        yield from submit("SUGGEST", "run the tests", "empty: suggestion")
    if name == "gemini":
        yield from submit("/vim", None, "empty: vim's insert mode")
        yield ESC, None, "unknown: vim's normal mode"
    if name in ("claude", "codex"):
        yield "\x1b[D", None, f"{'picker' if name == 'codex' else 'unknown'}: agents view"
