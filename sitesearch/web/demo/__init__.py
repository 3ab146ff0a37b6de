"""A small site about an invented garden, to try the product on."""
