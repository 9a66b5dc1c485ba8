"""Forecasts and diffs for a protocol author: a page to print, and an app."""
