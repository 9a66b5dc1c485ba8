"""`python -m amendpp`."""

from amendpp.cli import main

raise SystemExit(main())
