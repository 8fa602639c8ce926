"""Speed and memory, measured side by side in one run. docs/performance.md has the figures."""
