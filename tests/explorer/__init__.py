"""A package, so that its tests can share a browser that is closed before any other test runs."""
