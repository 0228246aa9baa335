"""Any failure as one line."""

from lucid.model import LucidError
from lucid.storage.disk import describe_failure


def explained(error: Exception) -> LucidError:
    if isinstance(error, LucidError):
        return error
    if isinstance(error, OSError):
        return LucidError(describe_failure(error))
    return LucidError(f"unexpected {type(error).__name__}: {error}")
