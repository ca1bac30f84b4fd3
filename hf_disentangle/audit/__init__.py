"""Arrays in, numbers out: attackers, mutual information, clustering and fairness gaps."""

from .mutual_information import knn_mutual_information

__all__ = ["knn_mutual_information"]
