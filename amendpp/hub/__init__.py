"""Cards for the Hugging Face Hub. This package knows no model."""
