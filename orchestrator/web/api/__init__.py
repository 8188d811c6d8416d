"""The JSON API. The pages call the same functions."""
