"""`--seen`: only records that no earlier run has published come out."""
