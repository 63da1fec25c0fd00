"""Failures that a person can act on. Each message names the cause and the cure."""


class QuartetError(Exception):
    """Its text is safe to show as it is; any other exception is a bug."""


class Refused(QuartetError):
    """The input cannot be used."""


class NotFound(QuartetError):
    """It does not exist, or it is another visitor's: the two look the same on purpose."""


class Busy(QuartetError):
    """A limit is reached for now; the same request may be taken later."""


class ModelError(QuartetError):
    """A model could not be downloaded, could not start, or failed at its work."""


class Recoverable(ModelError):
    """The job is worth one more try, once the engine has removed the cause."""


class OutOfMemory(Recoverable):
    """The other models get out of the way."""


class CompileFailed(Recoverable):
    """The model starts again without compiling."""
