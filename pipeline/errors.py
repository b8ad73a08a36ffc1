"""Failures that stop a command. What only spoils one input is a row of `problems` instead."""


class PipelineError(Exception):
    """A failure that no one input explains: the OCR model, the disk, a worker."""

    exit_code = 2


class InputError(PipelineError):
    """The input cannot be used at all: a missing folder, no traces, not an image."""

    exit_code = 1


class SettingsError(PipelineError):
    """The settings are malformed, misspelt or contradictory."""

    exit_code = 3


class UsageError(PipelineError):
    """A command was asked for wrongly, and so never began."""
