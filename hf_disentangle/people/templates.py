from .reading import SLOT, Reading

TwinTemplate = Reading
__all__ = ["SLOT", "TwinTemplate"]
