"""How often each interval holds the true value, and how often each test rejects a true null."""
