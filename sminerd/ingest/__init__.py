"""Finding and following files, redacting text, and finding a folder's project. Nothing here knows any one agent."""
