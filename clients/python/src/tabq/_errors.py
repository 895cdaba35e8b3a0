"""An exception for each of the library's error codes."""


class Error(Exception):
    """Any failure of tabq. Nothing has changed, and the message is safe to print."""

    code = "system"
    """The kind of failure, named as in every client. Later releases may add kinds."""


class Invalid(Error, ValueError):
    """Bad text, name, setting or argument, or one past its size limit."""

    code = "invalid"


class NotFound(Error, LookupError):
    """No such tab or item, or the tab was dropped."""

    code = "not-found"


class Conflict(Error):
    """A stale revision, an active item, a second owner, or a caller that is not the owner."""

    code = "conflict"


class Full(Error):
    """A limit on items, bytes, clients, views or tabs."""

    code = "full"


class NoSpace(Error):
    """The file system of the shared memory is full."""

    code = "no-space"


class Busy(Error):
    """Another process has locked the tab and makes no progress."""

    code = "busy"


class Timeout(Error, TimeoutError):
    """The broker or the disk did not answer in time."""

    code = "timeout"


class Refused(Error):
    """Another version, user, host or namespace, or an unsafe directory."""

    code = "refused"


class Damaged(Error):
    """A tab's shared memory or journal is corrupt."""

    code = "damaged"


class Lost(Error):
    """The tab was rebuilt from its journal without this handle's unsynced changes."""

    code = "lost"


class DiskError(Error):
    """The journal could not be written."""

    code = "disk"


class NoBroker(Error):
    """No broker runs, and none was or could be started."""

    code = "no-broker"


class Closed(Error, ValueError):
    """The tab, watch or loan is closed."""

    code = "closed"


_KINDS = {kind.code: kind for kind in Error.__subclasses__()}


def error_named(code: str, message: str) -> Error:
    error = _KINDS.get(code, Error)(message)
    error.code = code
    return error
