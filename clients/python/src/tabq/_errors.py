"""An exception for each of the library's error codes."""


class Error(Exception):
    """Any failure of tabq. Nothing has changed, and the message is safe to print."""

    code = "system"
    """The kind of failure, named as in every client. Later releases may add kinds."""

    def __init_subclass__(cls, code: str = "", **options: object) -> None:
        super().__init_subclass__(**options)
        cls.code = code or cls.code


class Invalid(Error, ValueError, code="invalid"):
    """Bad text, name, setting or argument, or one past its size limit."""


class NotFound(Error, LookupError, code="not-found"):
    """No such tab or item, or the tab was dropped."""


class Conflict(Error, code="conflict"):
    """Something changed since it was read, the item is active, or this client is not the tab's owner."""


class Full(Error, code="full"):
    """A limit on items, bytes, clients, views or tabs."""


class NoSpace(Error, code="no-space"):
    """The file system of the shared memory is full."""


class Busy(Error, code="busy"):
    """Another process has locked the tab and makes no progress."""


class Timeout(Error, TimeoutError, code="timeout"):
    """The broker or the disk did not answer in time."""


class Refused(Error, code="refused"):
    """Another version, user, host or namespace, or an unsafe directory."""


class Damaged(Error, code="damaged"):
    """A tab's shared memory or journal is corrupt."""


class Lost(Error, code="lost"):
    """The tab was rebuilt from its journal without this handle's unsynced changes."""


class DiskError(Error, code="disk"):
    """The journal could not be written."""


class NoBroker(Error, code="no-broker"):
    """No broker runs, and none was or could be started."""


class Closed(Error, ValueError, code="closed"):
    """The tab, watch or loan is closed."""
