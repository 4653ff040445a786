"""Kyro keeps a coding agent's sprint in the repository, and proves that done is done."""

# Every hook and command imports this module, so it imports nothing, not even `typing`, until the SDK is asked for.
TYPE_CHECKING = False

__version__ = "0.2.0"
__all__ = [
    "CheckFailedError",
    "ConflictError",
    "InvalidInputError",
    "Kyro",
    "KyroError",
    "NotFoundError",
    "RefusedError",
    "StateError",
    "__version__",
]

if TYPE_CHECKING:
    from kyro.sdk import (
        CheckFailedError,
        ConflictError,
        InvalidInputError,
        Kyro,
        KyroError,
        NotFoundError,
        RefusedError,
        StateError,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'kyro' has no attribute {name!r}")
        from kyro import sdk

        return getattr(sdk, name)

    def __dir__():
        return sorted({*globals(), *__all__})
