"""Each feature timed beside its stock alternative, in one run. See docs/performance.md."""
