"""Cards and publishing for the Hugging Face Hub. This package knows no model."""

from amendpp.hub.publishing import push

__all__ = ["push"]
