"""The adapter for Hermes Agent: its home, prompt, scanner, skills and waiting writes."""
