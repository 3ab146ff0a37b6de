"""What happens to every request, at every redirect hop."""
