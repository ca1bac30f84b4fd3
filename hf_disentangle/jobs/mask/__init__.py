"""`mask`: takes the person out of a table's texts."""
