"""The files that Kyro keeps, and the one transaction that changes them."""
