"""What predict does with saved signatures."""
