"""The entry point of a Hugging Face Space. `make space` puts it in a folder with all that it needs."""

from amendpp.report.app import serve

serve()
