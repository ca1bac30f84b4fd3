"""Auditing models or saved vectors."""

from .functions import audit_models, audit_vectors

__all__ = ["audit_models", "audit_vectors"]
