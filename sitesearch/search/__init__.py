"""What both engines share: queries, sections, snippets and the cloud."""
