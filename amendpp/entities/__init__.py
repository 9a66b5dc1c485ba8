"""Entities in eligibility criteria: corpora, taggers and their pipeline."""
