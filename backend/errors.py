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


class OutOfMemory(ModelError):
    """Worth one more try with the other models out of the way."""
