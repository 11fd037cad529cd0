"""What predict does with a classifier."""
