"""A page's standard metadata, such as its title, language and dates."""
