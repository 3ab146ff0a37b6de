"""What particular languages need besides a Snowball stemmer.

Each rule uses only the word itself and the language's word lists, never other pages. A list is
loaded when a word of its language first needs it.
"""
