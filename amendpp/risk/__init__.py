"""Forecasters, and the pipeline that runs them."""
