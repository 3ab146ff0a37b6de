"""Reading and validating settings from the file, the environment and spider arguments."""
