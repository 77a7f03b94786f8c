"""The errors that Bucketscope raises on purpose. Their messages are written for users."""


class InputError(ValueError):
    """A file, model or setting is refused. The message names the cause."""


class LimitError(InputError):
    """A job is refused because it would pass a limit on size or memory."""


class StrategyError(InputError):
    """A user's own strategy raised an exception, which is this one's cause."""
