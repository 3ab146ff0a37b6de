"""The command line: each command parses its arguments, calls the product and prints the result."""
