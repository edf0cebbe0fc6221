"""Speed and memory, measured on whole processes. See docs/performance.md."""
