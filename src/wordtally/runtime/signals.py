"""Moved to wordtally.system.signals."""

from wordtally.system.signals import cleanup_before_termination

__all__ = ["cleanup_before_termination"]
