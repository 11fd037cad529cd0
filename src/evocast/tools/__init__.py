"""Each module declares one tool, and reads, calls and writes for it. Its first line is the tool's summary."""
