"""The audit: how much of an attribute fresh attackers can read from vectors, with its gate and its report."""

from .mutual_information import knn_mutual_information

__all__ = ["knn_mutual_information"]
